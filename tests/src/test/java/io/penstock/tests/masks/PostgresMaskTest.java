package io.penstock.tests.masks;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;
import java.util.List;

class PostgresMaskTest extends MaskedKeysSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String json() {
        return "jsonb";
    }

    @Override
    protected String dropExpression(String column, String type) {
        return "ALTER %s DROP EXPRESSION".formatted(column);
    }

    @Override
    protected String looseText() {
        source.execute(
                "CREATE COLLATION IF NOT EXISTS loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
        return "varchar(40) COLLATE loose";
    }

    @Override
    protected List<List<String>> spellings() {
        return List.of(List.of("zq9marker José Straße", "ZQ9MARKER jose strasse"), List.of("Жук é", "жук E"));
    }
}
