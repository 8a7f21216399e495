package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.verify.VerifySuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessVerifyTest extends VerifySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected String sourceSerial() {
        return "integer AUTO_INCREMENT";
    }

    @Override
    protected String restartSerial(int next) {
        return "ALTER TABLE v_orders AUTO_INCREMENT = " + next;
    }

    @Override
    protected String targetName() {
        return "varchar(8) COLLATE utf8mb4_0900_ai_ci";
    }
}
