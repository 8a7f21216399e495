package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MediaWiki;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.Zabbix;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.SchemaDump;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schemas that we did not write have the same SHOW CREATE on the target, apart from what {@code check} lists. */
@Tag("long")
class MysqlRealSchemasTest extends TargetFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mediaWiki(boolean onMariaDb) throws InterruptedException {
        load(onMariaDb, MediaWiki.mysqlSchema());
        List.of("oldimage", "user_newtalk", "querycache", "querycachetwo", "searchindex")
                .forEach(table -> sync.table(table, Map.of("copy-only", true)));

        assertThat(listed())
                .containsExactlyInAnyOrder(
                        "the accounts, grants and definers", "the option ENGINE=MyISAM of searchindex");
        assertThat(SchemaDump.difference(source, target))
                .hasSize(2)
                .allMatch(line -> line.matches("(source|target): searchindex: ENGINE=.*"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void zabbix(boolean onMariaDb) throws InterruptedException {
        load(
                onMariaDb,
                Zabbix.mysqlSchema()
                        .replaceAll("(?m)^DELIMITER .*", "")
                        .replace("$$", ";")
                        .replaceAll(";\\s*;", ";"));
        source.execute(
                "INSERT INTO hosts (hostid, name, description) VALUES (1, 'one', ''); UPDATE hosts SET name_upper = 'by hand'");

        assertThat(listed()).containsExactly("the accounts, grants and definers");
        assertThat(SchemaDump.of(target)).anyMatch(line -> line.startsWith("CREATE TRIGGER"));
        assertThat(SchemaDump.difference(source, target)).isEmpty();

        target.execute("INSERT INTO hosts (hostid, name, description) VALUES (2, 'two', '')");
        assertThat(target.query("SELECT name_upper FROM hosts ORDER BY hostid")).containsExactly("by hand", "TWO");
    }

    private void load(boolean onMariaDb, String schema) {
        MysqlServer server = onMariaDb ? Servers.sharedMariaDb() : Servers.sharedMysqlProper();
        between(MysqlDatabase.source(server), MysqlDatabase.target(server));
        source.execute(schema);
        sync.wholeTable("*").onTarget("create", "full");
    }

    /** Syncs, and returns what was left out, all of which {@code check} has foretold. */
    private List<String> listed() throws InterruptedException {
        String check = check();
        List<String> leftOut = runUntilCaughtUp();
        assertThat(check).contains(leftOut);
        return leftOut.stream()
                .map(line -> line.replaceFirst(", because.*", ""))
                .toList();
    }
}
