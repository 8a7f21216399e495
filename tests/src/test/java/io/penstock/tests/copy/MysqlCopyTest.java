package io.penstock.tests.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MysqlCopyTest extends WholeCopySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String readerUrl() {
        MysqlDatabase database = (MysqlDatabase) source;
        String user = "r" + Math.abs((long) database.name().hashCode());
        source.execute("CREATE USER %1$s IDENTIFIED BY 'secret'; GRANT SELECT ON `%2$s`.* TO %1$s"
                .formatted(user, database.name()));
        return database.server().url(database.name(), user, "secret");
    }

    @Override
    protected String serial() {
        return "integer AUTO_INCREMENT PRIMARY KEY";
    }

    @Test
    void aMaskedColumnThatIsGoneStopsTheCopy() {
        create("users");
        sync.maskKey("a key for the tests alone").tables("users: {mask: {note: hash}}");
        copy();

        source.execute("ALTER TABLE users DROP r, RENAME COLUMN note TO r");

        refused(ErrorCode.UNKNOWN_COLUMN, "--replace");
    }

    @Test
    void columnsThatMayHaveTradedNamesStopTheCopyUntilTheFileIsEdited() {
        create("users");
        sync.maskKey("a key for the tests alone").tables("users: {mask: {note: hash}}");
        copy();
        source.execute("ALTER TABLE users RENAME COLUMN note TO r, RENAME COLUMN r TO note");
        assertThat(refused(ErrorCode.PIPELINE_CHANGED, "--replace"))
                .contains("column r stands where the hidden column note");

        sync.tables("users: {mask: {r: hash}}");
        assertThat(copy("--replace")).contains("No longer masked: note of", "differ from the last copy's");
        assertThat(target.query("SELECT r FROM users")).hasSize(9).noneMatch(value -> value.startsWith("note"));

        source.execute("ALTER TABLE users MODIFY r varchar(40) AFTER id");
        assertThat(refused(ErrorCode.PIPELINE_CHANGED, "--replace")).contains("give it `mask: {n: keep}`");
        sync.tables("users: {mask: {r: hash, n: keep}}");
        copy("--replace");
    }

    @Test
    @Tag("long")
    void aServerWithoutABinlogIsCopiedToPostgres() {
        try (MysqlServer server = Servers.newMysql(Map.of("skip-log-bin", "ON"))) {
            MysqlDatabase plain = MysqlDatabase.source(server);
            plain.execute(
                    "CREATE TABLE orders (id integer AUTO_INCREMENT PRIMARY KEY, paid datetime); INSERT INTO orders (paid) VALUES ('2020-01-02 03:04:05')");
            assertThat(plain.number("SELECT @@log_bin")).isZero();
            TestDatabase postgres = own(PostgresDatabase.target(Servers.sharedPostgres()));
            sync.wholeTable("orders").onTarget("create", "full").urls(plain.url(), postgres.url());

            copy();

            postgres.execute("INSERT INTO orders (paid) VALUES (NULL)");
            assertThat(postgres.query("SELECT concat(id, paid) FROM orders ORDER BY id"))
                    .containsExactly("12020-01-02 03:04:05", "2");
        }
    }
}
