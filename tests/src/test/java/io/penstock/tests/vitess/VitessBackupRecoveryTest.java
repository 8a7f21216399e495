package io.penstock.tests.vitess;

import io.penstock.tests.conformance.BackupRecoverySuite;
import io.penstock.tests.conformance.Engine;

class VitessBackupRecoveryTest extends BackupRecoverySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }
}
