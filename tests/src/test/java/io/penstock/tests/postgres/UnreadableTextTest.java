package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.LogProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database in some encodings can hold bytes that are no character. Only a matching row's may stop the job. */
class UnreadableTextTest extends PostgresFixture {
    private static final String BAD = "convert_from('\\x6181', getdatabaseencoding())";

    @Test
    void theLogGoesOnPastThem() {
        create("SQL_ASCII");
        try (LogProbe log = new LogProbe(sync)) {
            source.execute(
                    "INSERT INTO orders VALUES ('2', 'US', %1$s), (%1$s, 'US', ''), ('3', 'EU', '€')".formatted(BAD));

            assertThat(log.catchUp().rowsOf("orders"))
                    .last()
                    .extracting(row -> row.text(2))
                    .isEqualTo("€");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SQL_ASCII", "WIN1252"})
    @Tag("long")
    void aMatchingRowIsNamedAndTheJobGoesOnOnceItIsCorrected(String encoding) {
        create(encoding);
        source.execute("INSERT INTO orders VALUES (%1$s, 'US', ''), ('2', 'EU', %1$s)".formatted(BAD));
        sync.table("orders", "lower(r) = 'eu'").onSource("copy-rows-per-second", 3);
        sync.start().assertRefuses(ErrorCode.UNREADABLE_VALUE, "nöte", "(id)=(2)");

        source.execute("UPDATE orders SET r = 'US' WHERE id = '2'");
        sync.start().catchUp();
        source.execute("""
                INSERT INTO orders VALUES ('3', 'US', %1$s), ('x' || %1$s, 'US', ''), ('4', 'EU', 'é€');
                UPDATE orders SET r = 'US', nöte = %1$s WHERE id = '1' OR id = %1$s; DELETE FROM orders WHERE id = %1$s
                """.formatted(BAD));
        sync.catchUp().assertTargetEqualsSource();

        source.execute("UPDATE orders SET nöte = %s WHERE id = '4'".formatted(BAD));
        sync.assertRefuses(ErrorCode.UNREADABLE_VALUE, "(id)=(4)");
        source.execute("UPDATE orders SET nöte = 'ü' WHERE id = '4'");
        sync.start().catchUp().assertTargetEqualsSource();

        source.execute("INSERT INTO orders VALUES (%s, 'EU', '')".formatted(BAD));
        sync.assertRefuses(ErrorCode.UNREADABLE_VALUE, "(id)=(");
    }

    private void create(String encoding) {
        source.disconnect();
        target.execute("DROP DATABASE %s WITH (FORCE)".formatted(source.name()));
        target.execute("CREATE DATABASE %s ENCODING '%s' TEMPLATE template0".formatted(source.name(), encoding));
        source.execute(
                "CREATE TABLE orders (id text PRIMARY KEY, r text, nöte text); INSERT INTO orders VALUES ('1', 'EU', 'é')");
        sync.table("orders", "r = 'EU'");
    }
}
