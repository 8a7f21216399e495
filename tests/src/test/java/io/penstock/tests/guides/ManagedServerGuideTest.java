package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ManagedServerGuideTest extends GuideFixture {
    ManagedServerGuideTest() {
        super("managed-server.md");
    }

    @Test
    void anAccountThatOwnsNothingReadsWithAToken() {
        source.execute(SHOP);
        Path printToken = Folders.write(guide.path("print-token"), "#!/bin/sh\necho " + PASSWORD + "\n");
        assertThat(printToken.toFile().setExecutable(true)).isTrue();
        guide.replace("postgres://penstock_reader@db.example/shop", url(reader("REPLICATION"), source))
                .replace("postgres://penstock_writer@replica.example/shop_eu", url(writer(), target))
                .replace("/etc/ssl/provider.pem", server.caCertificate())
                .replace("/usr/local/bin/print-token", printToken)
                .replace("/run/secrets/replica", Folders.write(guide.path("secret"), PASSWORD))
                .save("pipeline.yaml");
        source.execute(guide.take("sql", "CREATE PUBLICATION"));
        guide.runHere("check");

        Cli job = guide.start("run");
        awaitLive(job);
        source.execute("UPDATE orders SET region = CASE id WHEN 7 THEN 'US' ELSE 'EU' END");
        awaitRows(job, "orders", "*", EU);
        awaitLive(job);
        guide.runHere("status");
        Guide.succeeded(job.terminate());

        guide.skip("sql", """
                CALL mysql.rds_set_configuration('binlog retention hours', 72);
                GRANT SELECT ON mysql.rds_configuration TO penstock_reader;
                """, "only Amazon RDS has that procedure and that table, which ManagedDefaultsTest imitates");
        // Older versions lack the function. StandbyTest shows that it ends the wait.
        String snapshot = guide.take("sql", "SELECT pg_log_standby_snapshot");
        if (server.majorVersion() >= 16) {
            source.execute(snapshot);
        }
        guide.assertFollowedToTheEnd();
    }
}
