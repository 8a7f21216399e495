package io.penstock.tests.mysql;

import io.penstock.tests.conformance.BackupRecoverySuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;

class MysqlBackupRecoveryTest extends BackupRecoverySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
