package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.vitess.ShardedTables;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ordinary indexes are carried between engines, and none is stricter than its source's. */
class IndexesAcrossEnginesTest extends TargetFixture {
    @Test
    void fromPostgresToMysql() throws InterruptedException {
        between(PostgresDatabase.source(Servers.sharedPostgres()), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute("""
                CREATE TABLE t (id serial PRIMARY KEY, code varchar(9) UNIQUE, url text UNIQUE, n integer, doc jsonb);
                CREATE INDEX by_n ON t (n DESC, code); CREATE INDEX by_doc ON t (doc); CREATE UNIQUE INDEX some_n ON t (n) WHERE n > 1;
                INSERT INTO t (code, url, n) VALUES ('a', repeat('x', 900) || 1, 1), ('A', repeat('x', 900) || 2, 1), ('a ', '', 1), ('á', ' ', 1)
                """);
        sync.wholeTable("t").onTarget("create", "full");

        assertThat(runUntilCaughtUp())
                .map(line -> line.replaceFirst(" of public.*", ""))
                .containsExactlyInAnyOrder(
                        "the index by_doc", "the index some_n", "the uniqueness of the index t_url_key", "1 sequence");
        assertThat(MysqlCreatedTablesTest.definition(target, "t"))
                .contains(
                        "UNIQUE KEY `t_code_key` (`code`)",
                        "KEY `t_url_key` (`url`(768))",
                        "KEY `by_n` (`n` DESC,`code`)");
        assertThat(target.cells("t", "code", "1 = 1")).containsExactlyInAnyOrder("a", "A", "a ", "á");
    }

    @Test
    void fromMysqlToPostgres() throws InterruptedException {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute("""
                CREATE TABLE a (id integer PRIMARY KEY, b_c varbinary(255), body text, UNIQUE KEY b_c (b_c(20)), KEY by_body (body(10)), FULLTEXT KEY words (body));
                CREATE TABLE a_b (id integer PRIMARY KEY, c varchar(255), KEY c (c DESC, id))
                """);
        sync.wholeTable("a").wholeTable("a_b");

        assertThat(runUntilCaughtUp())
                .map(line -> line.replaceFirst(",.*", ""))
                .containsExactlyInAnyOrder("the index by_body of a", "the index words of a");
        assertThat(
                        target.query(
                                "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexname NOT LIKE '%pkey' ORDER BY tablename"))
                .satisfiesExactly(
                        index -> assertThat(index).isEqualTo("CREATE UNIQUE INDEX a_b_c ON public.a USING btree (b_c)"),
                        index -> assertThat(index)
                                .matches("CREATE INDEX a_b_c_\\w{8} ON public.a_b USING btree \\(c DESC, id\\)"));
    }

    @Test
    @Tag("long")
    void fromVitessOnlyWhatHoldsAcrossShardsIsUnique() throws InterruptedException {
        VitessCluster cluster = Servers.sharedVitess();
        between(new ShardedTables(cluster, false), MysqlDatabase.target(Servers.sharedMysql()));
        source.execute(
                "CREATE TABLE members (id integer PRIMARY KEY, n integer DEFAULT 7, email varchar(20), UNIQUE KEY by_email (email), UNIQUE KEY by_both (n, id))");
        sync.wholeTable("members").onTarget("create", "full");

        assertThat(runUntilCaughtUp())
                .containsExactly(
                        "the uniqueness of the index by_email of members, because it holds only within each shard");
        assertThat(MysqlCreatedTablesTest.definition(target, "members"))
                .contains("KEY `by_email` (`email`)", "UNIQUE KEY `by_both` (`n`,`id`)")
                .anyMatch(line -> line.matches("`n` .* DEFAULT '?7'?"));
    }
}
