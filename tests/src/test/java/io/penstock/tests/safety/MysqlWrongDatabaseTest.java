package io.penstock.tests.safety;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;

class MysqlWrongDatabaseTest extends WrongDatabaseSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    /** Without PROCESS, it cannot list the job's connections. */
    @Override
    protected String asAnotherAccount(TestDatabase database) {
        MysqlDatabase mysql = (MysqlDatabase) database;
        String user = "other_" + mysql.name();
        mysql.execute(
                "CREATE USER %1$s IDENTIFIED BY 'secret'; GRANT ALL ON %2$s.* TO %1$s".formatted(user, mysql.name()));
        return mysql.server().url(mysql.name(), user, "secret");
    }
}
