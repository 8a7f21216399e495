package io.penstock.tests.verify;

import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.support.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("long")
class AcrossCutoverTest extends MysqlCutoverTest {
    @Override
    protected TestDatabase newTarget() {
        return new PostgresTestEngine().newTarget();
    }

    @Override
    protected String targetSerial() {
        return "serial";
    }
}
