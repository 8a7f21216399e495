package io.penstock.flinkcdc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.api.ScopedChange;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A user's job, which the end-to-end tests describe in a JSON file. It appends each change to a file, as a line of JSON. */
public final class ChangesToFile {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int CHUNK_ROWS = 500;

    private ChangesToFile() {}

    public static void main(String[] arguments) throws Exception {
        JsonNode job = JSON.readTree(new File(arguments[0]));
        Configuration options = new Configuration();
        job.get("flink")
                .properties()
                .forEach(option ->
                        options.setString(option.getKey(), option.getValue().asText()));
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.createLocalEnvironment(options);
        for (JsonNode stream : job.get("streams")) {
            String name = stream.get("name").asText();
            String file = stream.get("file").asText();
            URI url = URI.create(stream.get("url").asText());
            String[] login = url.getUserInfo().split(":", 2);
            CdcScope scope = name.equals("jdbc")
                    ? CdcScope.overJdbc(
                                    name,
                                    "jdbc:postgresql://%s:%d%s".formatted(url.getHost(), url.getPort(), url.getPath()),
                                    login[0])
                            .password(login[1])
                    : CdcScope.of(name, url.toString());
            stream.get("tables")
                    .properties()
                    .forEach(table ->
                            scope.table(table.getKey(), table.getValue().asText()));
            String mistake = stream.get("mistake").asText();
            if (mistake.equals("cascades")) {
                scope.allowCascades();
            }
            scope.addTo(
                            environment,
                            url.getScheme().equals("postgres")
                                    ? Postgres.source(url, scope, mistake)
                                    : Mysql.source(url, scope, mistake))
                    .map(change -> append(file, change))
                    .sinkTo(new DiscardingSink<>());
        }
        environment.execute();
    }

    private static synchronized boolean append(String file, ScopedChange change) throws IOException {
        String line = JSON.writeValueAsString(Map.of(
                "table", change.table(),
                "kind", change.kind(),
                "key", change.key(),
                "row", change.row(),
                "placed", change.position() != null && change.commitTime() != null));
        Files.writeString(Path.of(file), line + "\n", StandardOpenOption.APPEND);
        return true;
    }

    private static Properties debezium(CdcScope scope, String mistake) {
        Properties properties = mistake.equals("no properties") ? new Properties() : scope.debeziumProperties();
        properties.setProperty("poll.interval.ms", "20");
        if (mistake.contains("=")) {
            properties.setProperty(mistake.split("=")[0], mistake.split("=")[1]);
        }
        return properties;
    }

    /** The connectors are in classes of their own, so that a job can run with only one of them. */
    private static final class Mysql {
        static Source<CdcEvent, ?, ?> source(URI url, CdcScope scope, String mistake) {
            String database = url.getPath().substring(1);
            return MySqlSource.<CdcEvent>builder()
                    .hostname(url.getHost())
                    .port(url.getPort())
                    .username(url.getUserInfo().split(":", 2)[0])
                    .password(url.getUserInfo().split(":", 2)[1])
                    .databaseList(database)
                    .tableList(database + (mistake.equals("unlisted") ? ".other" : ".*"))
                    .serverId("5500-5508")
                    .serverTimeZone("+05:45")
                    .jdbcProperties(mistake.equals("own connections") ? new Properties() : scope.jdbcProperties())
                    .startupOptions(
                            switch (mistake) {
                                case "latest" -> StartupOptions.latest();
                                case "snapshot" -> StartupOptions.snapshot();
                                case "earliest" -> StartupOptions.earliest();
                                default -> StartupOptions.initial();
                            })
                    .splitSize(CHUNK_ROWS)
                    .includeSchemaChanges(!mistake.equals("no TRUNCATE"))
                    .skipSnapshotBackfill(!mistake.equals("backfill"))
                    .debeziumProperties(debezium(scope, mistake))
                    .deserializer(scope.deserializer())
                    .build();
        }
    }

    private static final class Postgres {
        static Source<CdcEvent, ?, ?> source(URI url, CdcScope scope, String mistake) {
            String database = url.getPath().substring(1);
            return PostgresIncrementalSource.<CdcEvent>builder()
                    .hostname(
                            url.getQuery() == null || mistake.equals("own connections")
                                    ? url.getHost()
                                    : scope.hostname())
                    .startupOptions(
                            switch (mistake) {
                                case "latest" -> org.apache.flink.cdc.connectors.base.options.StartupOptions.latest();
                                case "snapshot" ->
                                    org.apache.flink.cdc.connectors.base.options.StartupOptions.snapshot();
                                default -> org.apache.flink.cdc.connectors.base.options.StartupOptions.initial();
                            })
                    .port(url.getPort())
                    .username(url.getUserInfo().split(":", 2)[0])
                    .password(url.getUserInfo().split(":", 2)[1])
                    .database(database)
                    .schemaList("public")
                    .tableList(mistake.equals("unlisted") ? "public.other" : "public.*")
                    .slotName(database)
                    .splitSize(CHUNK_ROWS)
                    .decodingPluginName(mistake.equals("no TRUNCATE") ? "decoderbufs" : "pgoutput")
                    .skipSnapshotBackfill(!mistake.equals("backfill"))
                    .debeziumProperties(debezium(scope, mistake))
                    .deserializer(scope.deserializer())
                    .build();
        }
    }
}
