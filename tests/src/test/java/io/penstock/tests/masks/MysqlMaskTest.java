package io.penstock.tests.masks;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import java.util.List;

class MysqlMaskTest extends MaskedKeysSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String json() {
        return "json";
    }

    @Override
    protected String dropExpression(String column, String type) {
        return "MODIFY %s %s".formatted(column, type);
    }

    @Override
    protected String looseText() {
        return "varchar(40) COLLATE utf8mb4_unicode_ci";
    }

    @Override
    protected List<List<String>> spellings() {
        return List.of(List.of("zq9marker José Straße", "ZQ9MARKER jose strasse  "), List.of("Жук é", "жук E "));
    }
}
