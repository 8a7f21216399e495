package io.penstock.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.EndpointUrl;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** URLs as providers and ORMs print them keep the meaning that they have there. */
class PastedUrlTest {
    @Test
    void aPostgresPipelineRunsOnThem() {
        try (TlsSite site = TlsSite.shared("postgres")) {
            site.source.execute(
                    "CREATE SCHEMA \"App\"; CREATE TABLE \"App\".orders (id int PRIMARY KEY); INSERT INTO \"App\".orders VALUES (7)");
            String neon =
                    "?sslmode=require&channel_binding=require&connect_timeout=5&application_name=billing&requireAuth=scram-sha-256";
            site.sync
                    .urls(
                            behind(deadHost(), site.source.url()).replace("postgres://", "postgresql+psycopg://") + neon
                                    + "&schema=App&target_session_attrs=read-write",
                            behind(deadHost(), site.target.url()) + neon + "&pgbouncer=true&connection_limit=1")
                    .start()
                    .catchUp();

            assertThat(site.target.query("SELECT id FROM \"App\".orders")).containsExactly("7");
            for (TestDatabase side : List.of(site.source, site.target)) {
                assertThat(
                                side.query(
                                        "SELECT application_name FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ 'penstock'"))
                        .isNotEmpty()
                        .allMatch(name -> name.startsWith("billing penstock"));
            }
            // The job's writer is found through a URL without that name too.
            site.sync.urls(site.source.url() + "?currentSchema=%22App%22,public", site.target.url());
            try (TargetAdmin target = Engines.target(TargetSettings.toLookAt(
                            EndpointUrl.parse("target", null, site.target.url()), site.sync.name()))
                    .openAdmin()) {
                assertThat(target.hasWriter()).isTrue();
            }
            assertThat(Cli.runHere("verify", site.sync.file()).output()).contains("\"App\".orders: 1 row");
        }
    }

    @Test
    void whatAPostgresUrlDemandsIsEnforced() {
        try (TlsSite site = TlsSite.shared("postgres")) {
            assertThat(site.check("?require_auth=md5", "").exitCode()).isNotZero();
            assertThat(site.check("?channel_binding=require&sslmode=disable", "")
                            .exitCode())
                    .isNotZero();
            assertThat(site.check("?target_session_attrs=standby", "").exitCode())
                    .isNotZero();
            assertThat(site.check("?connect_timeout=soon", "").output())
                    .contains("connect_timeout", "a number of seconds");
            assertThat(site.check("?schema=a&currentSchema=b", "").output()).contains("both currentSchema and schema");
            TlsSite.assertProtected(
                    site.check(
                            "?sslmode=require&sslaccept=strict&sslcert=" + site.authority,
                            "?sslaccept=accept_invalid_certs"),
                    "TLS, with the certificate and the host name verified",
                    "TLS, but the server is not verified (require)");
        }
    }

    @Test
    void aMysqlPipelineRunsOnThem() {
        try (TlsSite site = TlsSite.shared("mysql")) {
            TlsSite.assertProtected(
                    site.check("?ssl-mode=VERIFY_CA&ssl-ca=" + site.authority, "?ssl-mode=REQUIRED"),
                    "TLS, with the certificate verified",
                    "TLS, but the server is not verified (require)");
            TlsSite.assertRefused(site.check("?sslaccept=strict", ""), "sslrootcert");
            TlsSite.assertRefused(site.check("?ssl={\"rejectUnauthorized\":true}", ""), "sslrootcert");

            site.source.execute("ALTER TABLE orders ADD placed datetime, ADD paid timestamp NULL");
            site.source.execute("INSERT INTO orders VALUES (1, '2026-03-29 02:30:00', '2026-03-29 02:30:00')");
            String spring =
                    "?useSSL=false&serverTimezone=Europe/Berlin&useUnicode=true&characterEncoding=latin1&connect_timeout=5";
            site.sync
                    .urls(
                            behind(deadHost(), site.source.url()) + spring,
                            behind(deadHost(), site.target.url()) + spring)
                    .start()
                    .catchUp();
            site.source.execute("INSERT INTO orders VALUES (2, '2026-10-25 02:30:00', '2026-10-25 02:30:00')");
            site.sync.catchUp().assertTargetEqualsSource();
        }
    }

    @Test
    @Tag("long")
    void aReadOnlyHostOfAListIsPassedOver() {
        try (MysqlServer readOnly = Servers.newMysql(Map.of());
                TlsSite site = TlsSite.shared("mysql")) {
            String login = site.source.url().replaceFirst(".*://(.*)@.*", "$1");
            MysqlDatabase other = new MysqlDatabase(readOnly, "");
            other.execute("CREATE DATABASE " + ((MysqlDatabase) site.source).name());
            other.execute("ALTER USER CURRENT_USER() IDENTIFIED BY '%s'; SET GLOBAL read_only = 1"
                    .formatted(login.split(":")[1]));
            String host = readOnly.host() + ":" + readOnly.port();

            site.source.execute("INSERT INTO orders VALUES (1)");
            site.sync
                    .urls(behind(host, site.source.url()), site.target.url())
                    .start()
                    .catchUp()
                    .assertTargetEqualsSource();
        }
    }

    private static String deadHost() {
        return Ports.LOOPBACK + ":" + Ports.pick();
    }

    private static String behind(String host, String url) {
        return url.replace("@", "@" + host + ",");
    }
}
