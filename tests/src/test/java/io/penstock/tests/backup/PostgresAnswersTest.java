package io.penstock.tests.backup;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;

class PostgresAnswersTest extends AnswersSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
