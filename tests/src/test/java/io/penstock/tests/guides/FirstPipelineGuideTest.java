package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FirstPipelineGuideTest extends GuideFixture {
    FirstPipelineGuideTest() {
        super("first-pipeline.md");
    }

    @Test
    void aTenantReachesTheTargetAndTheBackup() {
        source.execute("""
                CREATE TABLE tenants (id int PRIMARY KEY);
                CREATE TABLE countries (code text PRIMARY KEY);
                CREATE TABLE customers (id int PRIMARY KEY, tenant_id int NOT NULL REFERENCES tenants, card_number text);
                INSERT INTO tenants VALUES (42), (43);
                INSERT INTO countries VALUES ('de'), ('fr');
                INSERT INTO customers VALUES (1, 42, '4111'), (2, 43, '4222')""");
        PostgresDatabase scratch = PostgresDatabase.target(server);
        guide.replace("postgres://app@db.example/shop", source.url().replaceFirst(":[^:/]*@", "@"))
                .replace("postgres://sync@replica.example/shop_42", target.url())
                .replace("postgres://sync@replica.example/scratch", scratch.url())
                .export("SHOP_PASSWORD", source.url().replaceFirst(".*:([^:/]*)@.*", "$1"))
                .save("pipeline.yaml");

        guide.run("check");
        Cli job = guide.start("run");
        awaitLive(job);
        guide.run("status");
        guide.run("verify");
        guide.run("backup verify");
        guide.run("restore");
        Guide.succeeded(job.terminate());
        guide.run("remove");

        assertNoSlot();
        for (PostgresDatabase copy : List.of(target, scratch)) {
            assertThat(copy.rows("tenants", "*", ALL)).isEqualTo(source.rows("tenants", "*", "id = 42"));
            assertThat(copy.rows("countries", "*", ALL)).isEqualTo(source.rows("countries", "*", ALL));
            assertThat(copy.rows("customers", "*", ALL))
                    .isEqualTo(source.rows("customers", "id, tenant_id", "tenant_id = 42"));
        }
        scratch.release();
        guide.assertFollowedToTheEnd();
    }
}
