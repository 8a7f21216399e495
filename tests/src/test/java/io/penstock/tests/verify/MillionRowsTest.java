package io.penstock.tests.verify;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The same story in a table of two million rows, of which a million match. */
@Tag("long")
class MillionRowsTest {
    private static final int ROWS = 2_000_000;

    @Nested
    class OnPostgres extends PostgresVerifyTest {
        @Override
        protected int rows() {
            return ROWS;
        }
    }

    @Nested
    class OnMysql extends MysqlVerifyTest {
        @Override
        protected int rows() {
            return ROWS;
        }
    }
}
