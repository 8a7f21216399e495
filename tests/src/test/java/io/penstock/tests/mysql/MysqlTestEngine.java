package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;

/** MySQL to MySQL, or MariaDB to MariaDB, on one server. */
public class MysqlTestEngine implements Engine {
    private final MysqlServer server;

    public MysqlTestEngine(MysqlServer server) {
        this.server = server;
    }

    @Override
    public TestDatabase newSource() {
        return MysqlDatabase.source(server);
    }

    @Override
    public TestDatabase newTarget() {
        return MysqlDatabase.target(server);
    }

    /** A variable remembers each table's, for {@link #beforeWriting}. */
    @Override
    public List<String> rowImageSettings(String table) {
        return Stream.of("MINIMAL", "NOBLOB", "FULL")
                .map(image -> "SET @`image %s` = '%s'".formatted(table, image))
                .toList();
    }

    @Override
    public String beforeWriting(String table) {
        return "SET binlog_row_image = coalesce(@`image %s`, 'FULL'); ".formatted(table.replace("`", ""));
    }

    @Override
    public String omitWhenUnchanged(String table, String column) {
        return "SET binlog_row_image = 'NOBLOB'";
    }

    @Override
    public String largeText(String prefix) {
        return "concat('%s', repeat('-', 10000))".formatted(prefix);
    }

    @Override
    public Connection holdUpInsert(TestDatabase target, String table, int id) {
        Connection holder = target.connect();
        Sql.execute(holder, "BEGIN; INSERT INTO %s (id) VALUES (%d)".formatted(table, id));
        return holder;
    }

    @Override
    public String series(int count) {
        return "(WITH RECURSIVE series (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < %d) SELECT n FROM series) AS series"
                .formatted(count);
    }

    @Override
    public String retype(String table, String column, String type) {
        return "ALTER TABLE %s MODIFY %s %s".formatted(table, column, type);
    }

    @Override
    public String awkward(String word) {
        return "`%s. It's é`".formatted(word);
    }
}
