package io.penstock.tests.vitess;

import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.List;

/** Two shards of Vitess, into MySQL or Postgres. */
final class VitessTestEngine extends MysqlTestEngine {
    private final boolean intoPostgres;

    VitessTestEngine(boolean intoPostgres) {
        super(null);
        this.intoPostgres = intoPostgres;
    }

    /** The long suite's pass on MariaDB has no MySQL of its own, and types print differently there. */
    static boolean targetIsMysql() {
        return !Servers.sharedMysql().isMariaDb();
    }

    @Override
    public TestDatabase newSource() {
        return new ShardedTables(Servers.sharedVitess(), intoPostgres);
    }

    @Override
    public TestDatabase newTarget() {
        return intoPostgres
                ? new PlainRows(PostgresDatabase.target(Servers.sharedPostgres()))
                : MysqlDatabase.target(Servers.sharedMysql());
    }

    @Override
    public boolean followsTruncate() {
        return false;
    }

    /** Vitess needs whole rows. */
    @Override
    public List<String> rowImageSettings(String table) {
        return List.of("SET binlog_row_image = FULL");
    }

    @Override
    public String beforeWriting(String table) {
        return "";
    }

    @Override
    public String omitWhenUnchanged(String table, String column) {
        return rowImageSettings(table).get(0);
    }
}
