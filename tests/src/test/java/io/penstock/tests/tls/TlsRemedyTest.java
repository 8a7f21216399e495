package io.penstock.tests.tls;

import static io.penstock.tests.tls.TlsSite.assertProtected;
import static io.penstock.tests.tls.TlsSite.assertRefused;
import static io.penstock.tests.tls.TlsSite.far;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TrustStores;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that falls short of the default is refused, and the parameter in the error lets it in. */
@Tag("long")
class TlsRemedyTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql", "mariadb"})
    void aCertificateForAnotherName(String engine) throws Exception {
        try (TlsSite site = TlsSite.shared(engine)) {
            String trust = "-Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=%s"
                    .formatted(TrustStores.write(site.authority, folder.resolve("roots.jks")), TrustStores.PASSWORD);
            String named = site.source.url().replace("@127.0.0.1:", "@localhost:") + "?sslrootcert=system";

            assertRefused(
                    site.runElsewhere(named, far(site.target.url()), trust),
                    "the target",
                    "not for the name db.test",
                    "sslmode=verify-ca");
            assertProtected(
                    site.runElsewhere(
                            named, far(site.target.url()) + "?sslmode=verify-ca&sslrootcert=" + site.authority, trust),
                    "TLS, with the certificate and the host name verified against the system's roots",
                    "TLS, with the certificate verified");
        }
    }

    @Test
    void aPostgresWithoutTls() {
        try (PostgresServer server = Servers.newPostgres(Map.of("ssl", "off"));
                TlsSite site = TlsSite.on(server)) {
            assertNeedsDisable(site);
        }
    }

    @Test
    void aMariaDbWithoutTls() {
        try (MysqlServer server = Servers.newMariaDb(Map.of("skip_ssl", ""));
                TlsSite site = TlsSite.on(server)) {
            assertNeedsDisable(site);
        }
    }

    @Test
    void aPublicKeyIsNotTakenFromAServerThatIsNotVerified() {
        MysqlServer server = Servers.sharedMysqlProper();
        try (TlsSite site = TlsSite.on(server)) {
            String name = ((MysqlDatabase) site.source).name();
            site.source.execute("CREATE USER %1$s IDENTIFIED BY 'hunter2'; GRANT ALL ON *.* TO %1$s".formatted(name));
            String url = far(server.url(name, name, "hunter2")) + "?sslmode=disable";

            assertRefused(
                    site.runElsewhere(url, site.target.url(), ""),
                    "serverRSAPublicKeyFile=FILE",
                    "allowPublicKeyRetrieval=true");
            assertProtected(
                    site.runElsewhere(url + "&allowPublicKeyRetrieval=true", site.target.url(), ""),
                    "not encrypted",
                    "TLS");
        }
    }

    @Test
    void checkSaysThatAnS3EndpointIsNotEncrypted() {
        try (TlsSite site = TlsSite.shared("postgres")) {
            site.sync.backup(Map.of("path", Servers.sharedS3().newLocation()));

            assertThat(Cli.runHere("check", site.sync.file()).output())
                    .containsPattern("Connection to the backup s3://\\S+: not encrypted");
        }
    }

    private static void assertNeedsDisable(TlsSite site) {
        assertRefused(
                site.runElsewhere(far(site.source.url()), site.target.url(), ""),
                "does not offer TLS",
                "sslmode=disable");
        assertProtected(
                site.runElsewhere(far(site.source.url()) + "?sslmode=disable", site.target.url(), ""),
                "not encrypted (disable)",
                "not encrypted (prefer)");
    }
}
