package io.penstock.tests.vitess;

import io.penstock.tests.backup.AnswersSuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessAnswersTest extends AnswersSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected boolean isWholeDatabase() {
        return false;
    }
}
