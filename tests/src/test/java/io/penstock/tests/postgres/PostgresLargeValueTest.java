package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.LargeValueSuite;

class PostgresLargeValueTest extends LargeValueSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String longText() {
        return "text";
    }

    @Override
    protected String noise(int length) {
        // The pattern is longer than any compressor's window here.
        return "id || repeat((SELECT string_agg(encode(sha512(part::text::bytea), 'base64'), '') FROM generate_series(1, %d) AS part), 5)"
                .formatted(length / 5 / 89);
    }
}
