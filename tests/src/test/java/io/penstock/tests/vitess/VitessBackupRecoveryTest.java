package io.penstock.tests.vitess;

import io.penstock.tests.conformance.BackupRecoverySuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessBackupRecoveryTest extends BackupRecoverySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }
}
