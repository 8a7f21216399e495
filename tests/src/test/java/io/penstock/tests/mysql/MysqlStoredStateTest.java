package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.StoredStateSuite;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;

class MysqlStoredStateTest extends StoredStateSuite {
    /** The state names the database. */
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysqlProper()) {
            @Override
            public TestDatabase newSource() {
                new MysqlDatabase(Servers.sharedMysqlProper(), "").inOwnSession("CREATE DATABASE stored_state");
                return new MysqlDatabase(Servers.sharedMysqlProper(), "stored_state");
            }
        };
    }

    @Override
    protected String engineName() {
        return "mysql";
    }
}
