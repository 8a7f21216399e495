package io.penstock.flinkcdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.tls.KeyStoreFile;
import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsMode;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;

/**
 * The settings that give a connector's own connections the protection of the scope's URL. A connector opens some through
 * Debezium and some through a pool, which take their settings in different places.
 */
record ConnectorTls(Tls tls, String hostname, Map<String, String> debezium, Map<String, String> jdbc) {
    private static final String DATABASE = "database.";
    private static final int POSTGRES_PORT = 5432;

    static ConnectorTls of(Endpoint endpoint) {
        if (!endpoint.otherHosts().isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_OPTION,
                    "Cannot give the URL to Flink CDC: it has several hosts, and a connector takes one. Name the primary.");
        }
        Tls tls = Tls.of(endpoint);
        return endpoint.engine().equals("postgres") ? ofPostgres(tls) : ofMysql(tls);
    }

    /** Where the URL lets a connection go unencrypted, the connector may be set up in any way. */
    void check(Connector.Settings given) {
        String host = tls.endpoint().host();
        if (tls.mode().isAtLeast(TlsMode.REQUIRE) || (Tls.isLoopback(host) && !Tls.isLoopback(given.hostname()))) {
            String evidence = "it would not connect as the scope's URL does, with sslmode=" + tls.mode();
            SourceChecks.require(hostname.equals(given.hostname()), evidence, "hostname(scope.hostname())");
            SourceChecks.require(
                    has(given.debezium(), debezium), evidence, "debeziumProperties(scope.debeziumProperties())");
            SourceChecks.require(has(given.jdbc(), jdbc), evidence, "jdbcProperties(scope.jdbcProperties())");
        }
    }

    private static ConnectorTls ofPostgres(Tls tls) {
        Endpoint endpoint = tls.endpoint();
        Map<String, String> driver = passed(endpoint, "sslcert", "sslkey", "channelBinding", "requireAuth");
        driver.put("sslmode", tls.mode().toString());
        if (tls.mode().verifies()) {
            tls.roots()
                    .pemFile()
                    .ifPresentOrElse(
                            file -> driver.put("sslrootcert", file),
                            () -> driver.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory"));
        }
        Map<String, String> debezium = prefixed(driver);
        if (!tls.mode().isAtLeast(TlsMode.REQUIRE)) {
            return new ConnectorTls(tls, endpoint.host(), debezium, Map.of());
        } else if (endpoint.parameters().containsKey("sslpassword")) {
            throw refusal("its pool would log sslpassword. Give an sslkey that has no password.");
        }
        // The pool that copies the rows takes no setting, and its URL is only hostname:port/database. So the host
        // name is made a whole URL's worth, ending in a parameter that swallows the rest; Debezium gets the plain one.
        debezium.put(DATABASE + "hostname", endpoint.host());
        String hostname = "%s:%d/%s?%s&unused="
                .formatted(
                        endpoint.host(),
                        Objects.requireNonNullElse(endpoint.port(), POSTGRES_PORT),
                        encode(endpoint.database()),
                        driver.entrySet().stream()
                                .map(setting -> setting.getKey() + "=" + encode(setting.getValue()))
                                .collect(joining("&")));
        return new ConnectorTls(tls, hostname, debezium, Map.of());
    }

    private static ConnectorTls ofMysql(Tls tls) {
        Endpoint endpoint = tls.endpoint();
        if (tls.mode().verifies() && tls.roots().pemFile().isPresent()) {
            throw refusal(
                    "for MySQL it reads no PEM file. Run `keytool -importcert -file %s -keystore roots.jks`, and in place of sslrootcert give trustCertificateKeyStoreUrl=file:/PATH/roots.jks and trustCertificateKeyStorePassword."
                            .formatted(tls.roots()));
        }
        Map<String, String> driver = passed(endpoint, "tlsVersions", "serverRSAPublicKeyFile");
        driver.put("sslMode", tls.mode().mysqlName());
        driver.put("allowPublicKeyRetrieval", String.valueOf(tls.mayFetchPublicKey()));
        Map<String, String> binlog = new TreeMap<>();
        binlog.put("ssl.mode", tls.mode().mysqlName().toLowerCase(Locale.ROOT));
        tls.roots().keyStore().ifPresent(store -> addStore(store, driver, "ssl.truststore", binlog));
        KeyStoreFile.ofClient(endpoint).ifPresent(store -> addStore(store, driver, "ssl.keystore", binlog));
        Map<String, String> debezium = prefixed(binlog);
        debezium.putAll(prefixed(driver));
        // The connector pastes these into a URL as they are.
        driver.replaceAll((name, value) -> encode(value));
        return new ConnectorTls(tls, endpoint.host(), debezium, driver);
    }

    private static void addStore(
            KeyStoreFile store, Map<String, String> driver, String binlogName, Map<String, String> binlog) {
        driver.put(store.prefix() + "Url", store.url());
        driver.put(store.prefix() + "Type", store.type());
        driver.put(store.prefix() + "Password", store.password());
        binlog.put(binlogName, URI.create(store.url().replace(" ", "%20")).getSchemeSpecificPart());
        binlog.put(binlogName + ".password", store.password());
    }

    private static Map<String, String> passed(Endpoint endpoint, String... names) {
        Map<String, String> settings = new TreeMap<>(endpoint.parameters());
        settings.keySet().retainAll(List.of(names));
        return settings;
    }

    private static Map<String, String> prefixed(Map<String, String> settings) {
        Map<String, String> prefixed = new TreeMap<>();
        settings.forEach((name, value) -> prefixed.put(DATABASE + name, value));
        return prefixed;
    }

    private static boolean has(Properties given, Map<String, String> wanted) {
        return wanted.entrySet().stream().allMatch(setting -> setting.getValue().equals(given.get(setting.getKey())));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static PenstockException refusal(String evidenceAndRemedy) {
        return new PenstockException(
                ErrorCode.BAD_OPTION, "Cannot give the URL's TLS settings to Flink CDC: " + evidenceAndRemedy);
    }
}
