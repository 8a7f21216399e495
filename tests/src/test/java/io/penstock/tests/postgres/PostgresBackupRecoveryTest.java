package io.penstock.tests.postgres;

import io.penstock.tests.conformance.BackupRecoverySuite;
import io.penstock.tests.conformance.Engine;

class PostgresBackupRecoveryTest extends BackupRecoverySuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
