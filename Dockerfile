# This image runs the pipeline that is mounted at /etc/penstock/pipeline.yaml. See docs/service.md.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn --batch-mode --quiet -Dmaven.test.skip=true -pl release -am package \
 && mkdir /opt/penstock \
 && tar -xzf release/target/penstock-*.tar.gz -C /opt/penstock --strip-components=1 --no-same-owner

FROM eclipse-temurin:17-jre
COPY --from=build /opt/penstock /opt/penstock
# The first call makes the class-data archive, which halves the time of each later start.
RUN ln -s /opt/penstock/bin/penstock /usr/local/bin/penstock \
 && penstock --version \
 && useradd --uid 9464 --create-home --home-dir /var/lib/penstock penstock
USER 9464
WORKDIR /var/lib/penstock
VOLUME /var/lib/penstock
EXPOSE 9464
HEALTHCHECK --start-period=60s CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/9464 && printf 'GET /health HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.. 200' <&3"]
ENTRYPOINT ["penstock"]
CMD ["run", "/etc/penstock/pipeline.yaml", "--state-dir", "/var/lib/penstock/state", "--listen", "0.0.0.0:9464", "--log-format", "json"]
