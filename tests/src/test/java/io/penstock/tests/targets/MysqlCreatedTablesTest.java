package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code create: full} gives a MySQL or MariaDB target, by the servers' own CREATE statements. */
class MysqlCreatedTablesTest extends TargetFixture {
    /** Whatever has "lost" in its name cannot be carried over. */
    private static final String SCHEMA = """
            CREATE TABLE plans (id integer AUTO_INCREMENT PRIMARY KEY, code varchar(20) NOT NULL DEFAULT 'a, DEFAULT \\\\''é', doc json, UNIQUE KEY by_code (code(10)));
            CREATE TABLE users (id bigint AUTO_INCREMENT PRIMARY KEY, tenant integer NOT NULL DEFAULT 1, bio text, flags bit(3) DEFAULT b'101',
              seen timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), token varchar(40) DEFAULT (uuid()),
              `odd ``name,` enum('a b', 'c') DEFAULT 'a b', plan integer, lost_secret integer,
              UNIQUE KEY by_tenant (tenant, id), KEY by_time (seen DESC, tenant), KEY lost_excluded (lost_secret), FULLTEXT KEY by_words (bio),
              CONSTRAINT sane CHECK (tenant > 0 AND cast(bio AS char(5)) <> 'é'), CONSTRAINT has_plan FOREIGN KEY (plan) REFERENCES plans (id) ON DELETE SET NULL);
            CREATE TABLE orders (id integer PRIMARY KEY, tenant integer NOT NULL, buyer bigint, referrer bigint, KEY by_referrer (referrer),
              CONSTRAINT has_buyer FOREIGN KEY (buyer) REFERENCES users (id), CONSTRAINT lost_orphans FOREIGN KEY (referrer) REFERENCES users (id));
            CREATE TABLE lost_table (id integer);
            CREATE TRIGGER lost_trigger BEFORE INSERT ON orders FOR EACH ROW DELETE FROM lost_table;
            INSERT INTO plans () VALUES (); INSERT INTO users (tenant, plan) VALUES (1, 1), (2, 1); INSERT INTO orders VALUES (1, 1, 1, 2), (2, 2, 2, NULL)
            """;

    @Test
    void onMysql() throws IOException, InterruptedException {
        allIsCarriedOverOrListed(Servers.sharedMysql());
    }

    @Test
    @Tag("long")
    void onMariaDb() throws IOException, InterruptedException {
        allIsCarriedOverOrListed(Servers.sharedMariaDb());
    }

    @Test
    @Tag("long")
    void whatTheOtherOfTheTwoRefusesIsListed() throws InterruptedException {
        between(MysqlDatabase.source(Servers.sharedMysqlProper()), MysqlDatabase.target(Servers.sharedMariaDb()));
        source.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, n varchar(9) DEFAULT 'x', b binary(16) DEFAULT (uuid_to_bin(uuid())), UNIQUE KEY by_n (n), KEY folded ((id + 1)))");
        sync.wholeTable("t").onTarget("create", "full");

        assertThat(runUntilCaughtUp())
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).startsWith("the accounts, grants and definers"),
                        line -> assertThat(line)
                                .startsWith("the default collation of t, because the target has no utf8mb4_0900"),
                        line -> assertThat(line).startsWith("the default for b of t, because the target said"),
                        line -> assertThat(line).startsWith("the index folded of t, because the target said"));
        assertThat(definition(target, "t"))
                .contains("UNIQUE KEY `by_n` (`n`)")
                .anyMatch(line -> line.endsWith("DEFAULT 'x'"));
    }

    private void allIsCarriedOverOrListed(MysqlServer server) throws IOException, InterruptedException {
        between(MysqlDatabase.source(server), MysqlDatabase.target(server));
        source.execute(SCHEMA);
        sync.table("orders", "tenant = 1")
                .table("users", Map.of("where", "tenant = 1", "exclude", List.of("lost_secret")))
                .wholeTable("plans")
                .onTarget("create", "full");
        useBareAccount();
        assertThat(applyFixes()).anyMatch(fix -> fix.contains("ALTER"));

        assertThat(check())
                .contains("lost_excluded of users, because the column lost_secret", "lost_trigger of orders");
        assertThat(withoutAccounts(runUntilCaughtUp()))
                .allMatch(line -> line.contains("lost_"))
                .hasSize(3)
                .contains("the foreign key lost_orphans of orders, because the target has rows whose parents it lacks");

        for (String table : List.of("users", "orders")) {
            assertThat(definition(target, table))
                    .containsExactlyInAnyOrderElementsOf(definition(source, table).stream()
                            .filter(line -> !line.contains("lost_"))
                            .toList());
        }
        assertThat(definition(target, "plans")).containsExactlyElementsOf(definition(source, "plans"));
        assertThat(sync.difference("orders", "*")).isEmpty();
        assertThat(sync.difference("plans", "*")).isEmpty();
    }

    /** Its columns, indexes and constraints. A collation is printed or not by how it came to be. */
    static List<String> definition(TestDatabase database, String table) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW CREATE TABLE " + table)) {
            row.next();
            return row.getString(2)
                    .lines()
                    .filter(line -> line.startsWith("  "))
                    .map(line -> line.strip().replaceAll(",$| CHARACTER SET \\w+| COLLATE \\w+", ""))
                    .toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
