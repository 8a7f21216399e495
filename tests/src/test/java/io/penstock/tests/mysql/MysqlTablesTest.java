package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.TablesSuite;
import io.penstock.tests.conformance.WholeDatabase;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
public class MysqlTablesTest extends TablesSuite {
    /** A statement that waits for a row's lock has no state of its own. */
    public static final String COUNT_WAITING =
            "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'DELETE%' AND time > 0";

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(server());
    }

    MysqlServer server() {
        return Servers.sharedMysql();
    }

    @Override
    protected String logOldRows(String table) {
        return "SET binlog_row_image = MINIMAL";
    }

    @Override
    protected String countWaiting() {
        return COUNT_WAITING;
    }

    @Test
    void aTableWithAKeyCannotBeGivenAnother() {
        source.execute("CREATE TABLE items (id integer PRIMARY KEY, sku integer NOT NULL)");
        assertThat(Cli.runHere(
                                "check",
                                sync.table("items", Map.of("key", List.of("sku")))
                                        .file())
                        .lastLine())
                .startsWith("NO_USABLE_KEY")
                .contains("it has the key (id)");
    }

    @Test
    void keysThatTheCollationHoldsEqualAreNotMerged() {
        source.execute("CREATE TABLE tags (tag varchar(8)); INSERT INTO tags VALUES ('a')");
        sync.table("tags", Map.of("key", List.of("tag"))).start().catchUp();
        source.execute("INSERT INTO tags VALUES ('A')");
        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "tags");
        assertThat(target.query("SELECT tag FROM tags")).containsExactly("a");
        assertThat(Cli.runHere("check", sync.file()).output()).contains("more than one matching row");
    }

    @Test
    void initPrintsAFileThatPassesCheck(@TempDir Path folder) {
        source.execute("""
            CREATE TABLE `order` (id integer PRIMARY KEY); CREATE TABLE `it's: #*``x.y` (id integer PRIMARY KEY);
            CREATE TABLE bare (id integer); CREATE TABLE old (id integer PRIMARY KEY) ENGINE = MyISAM; CREATE VIEW recent AS SELECT 1
            """);
        target.execute("CREATE TABLE elsewhere (id integer PRIMARY KEY)");
        assertThat(WholeDatabase.initAndCheck(folder, source.url()))
                .contains(
                        "  order:  # key (id)",
                        "bare: {copy-only: true}",
                        "old: {copy-only: true}",
                        "\"it's: #*`x.y\": key (id)")
                .doesNotContain("elsewhere", "recent");
    }

    @Test
    void tablesWhoseNamesDifferOnlyInCaseKeepTheirOwnColumnsAndKeys() {
        source.execute("""
            CREATE TABLE Twin (code varchar(8) PRIMARY KEY, id integer); INSERT INTO Twin VALUES ('a', 1), ('b', 1);
            CREATE TABLE twin (id integer PRIMARY KEY, note text, code varchar(8)); INSERT INTO twin VALUES (1, 'x', 'a'), (2, 'y', 'a')
            """);
        sync.wholeTable("`Twin`").wholeTable("`twin`").start().catchUp();
        source.execute("UPDATE Twin SET id = 2 WHERE code = 'a'; DELETE FROM twin WHERE id = 1");
        sync.catchUp();
        for (String table : List.of("Twin", "twin")) {
            assertThat(target.rows(table, "*", "1 = 1")).isNotEmpty().isEqualTo(source.rows(table, "*", "1 = 1"));
        }
    }

    @Test
    void manyTablesStartOnFewConnections() {
        WholeDatabase.startManyTables(source, target, sync, this::connectionsSoFar);
    }

    private long connectionsSoFar() {
        Connection connection = source.connect();
        try {
            return Long.parseLong(
                    Sql.query(connection, "SELECT connection_id()").get(0));
        } finally {
            Sql.close(connection);
        }
    }
}
