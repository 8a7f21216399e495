package io.penstock.tests.flinkcdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TrustStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The connector's own connections have the protection of the scope's URL. */
@Tag("long")
class FlinkCdcTlsTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres | own connections            | hostname(scope.hostname())
            postgres | database.sslmode=disable   | debeziumProperties(scope.debeziumProperties())
            mysql    | own connections            | jdbcProperties(scope.jdbcProperties())
            mysql    | database.ssl.mode=disabled | debeziumProperties(scope.debeziumProperties())
            """)
    void aConnectorThatCouldGoWithoutTlsIsRefused(String engine, String mistake, String remedy) throws IOException {
        CdcStream stream = engine.equals("mysql") ? Orders.onMysql(folder, 1) : Orders.onPostgres(folder, 1);
        stream.through(stream.database().url() + "?sslmode=require").builtWith(mistake);
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            assertThat(job.awaitFailure()).contains("BAD_OPTION", "sslmode=require", remedy);
        }
    }

    /** The client's certificate stands for all the TLS settings: a connection that lacks them cannot log in. */
    @Test
    void everyPostgresConnectionHasTheUrlsSettings() throws IOException {
        try (PostgresServer server = Servers.newPostgres(Map.of("ssl_ca_file", "server.crt"))) {
            CdcStream stream = CdcStream.onPostgres(server, folder)
                    .execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2)")
                    .table("orders", "id > 1");
            String database = stream.database().value("SELECT current_database()");
            Path key = Files.writeString(
                    folder.resolve("key.pem"), stream.database().value("SELECT pg_read_file('server.key')"));
            stream.through("%s?sslrootcert=%s&sslcert=%2$s&sslkey=%s"
                    .formatted(
                            server.url(database, "certified", "hunter2"),
                            server.caCertificate(),
                            TrustStores.asDer(key)));
            stream.execute(
                    "CREATE ROLE certified SUPERUSER LOGIN PASSWORD 'hunter2'",
                    "COPY (VALUES ('hostssl all certified all scram-sha-256 clientcert=verify-ca'), ('host all postgres all scram-sha-256')) TO '%s'"
                            .formatted(stream.database().value("SHOW hba_file")),
                    "SELECT pg_reload_conf()");
            assertFollows(stream);
        }
    }

    @Test
    void everyMysqlConnectionIsVerified() throws Exception {
        MysqlServer server = Servers.sharedMysqlProper();
        CdcStream stream = Orders.onMysql(server, folder, 10);
        String name = ((MysqlDatabase) stream.database()).name();
        stream.execute(
                "CREATE USER %s IDENTIFIED BY 'hunter2' REQUIRE SSL".formatted(name), "GRANT ALL ON *.* TO " + name);
        String url = server.url(name, name, "hunter2").replace("@127.0.0.1", "@localhost");

        assertFollows(stream.through(url + "?"
                + TrustStores.parameters(TrustStores.write(server.caCertificate(), folder.resolve("roots.jks")))));
        try (CdcJob job = new CdcJob(folder, stream.through(url + "?sslrootcert=" + server.caCertificate())).start(1)) {
            assertThat(job.awaitFailure()).contains("BAD_OPTION", "keytool -importcert");
        }
    }

    private void assertFollows(CdcStream stream) throws IOException {
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            job.awaitEqualToSource();
            job.awaitCheckpoint();
            stream.execute("UPDATE orders SET id = id + 100");
            job.awaitEqualToSource();
        }
    }
}
