package io.penstock.tests.flinkcdc;

import java.util.List;

/**
 * Values that Debezium is known to change, a table for each type, so that one column's read-back cannot hide another's
 * fault. Each value is there before the copy, and is written again to the log.
 */
final class ValueTables {
    private record Values(String type, String printer, List<String> literals) {}

    private static final String HEX = "concat('\\\\x', lower(hex(v)))";
    private static final List<Values> POSTGRES = List.of(
            plain("bigint DEFAULT 7", "-9223372036854775808", "NULL"),
            plain("boolean DEFAULT true", "false", "true", "NULL"),
            plain("numeric(12, 3)", "1.5", "-0.001", "'NaN'", "NULL"),
            plain("numeric", "1.500", "1e30"),
            plain("text DEFAULT 'x'", "''", "'é😀 '", "'__debezium_unavailable_value'", "NULL"),
            plain("char(4)", "'a'"),
            plain("uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"),
            plain("bytea", "'abcd'", "decode('00ff5c', 'hex')"),
            plain("mood", "'so, so'", "NULL"),
            plain("date", "'2024-02-29'", "'1970-01-01'", "'1582-10-10'", "'2020-01-01 BC'", "NULL"),
            plain(
                    "timestamp",
                    "'2024-03-10 02:30:00.12'",
                    "'1969-12-31 23:59:59.999999'",
                    "'2020-01-01 00:00:00 BC'",
                    "'infinity'"),
            plain("timestamp(3)", "'2024-01-01 00:00:00'", "'1901-01-01 00:00:00.001'"),
            plain("timestamptz", "'2024-11-03 04:45:00.000001+00'", "'1900-01-01 00:00:00+00'", "'-infinity'"),
            plain("double precision", "0.1::float8 + 0.2", "1e100"),
            plain("jsonb", "'{\"b\": 1.0, \"a\": [null]}'"),
            plain("int[]", "'{1,NULL}'"),
            plain("interval", "'1 mon 2 days'"));
    private static final List<Values> MYSQL = List.of(
            printed("bigint unsigned", "18446744073709551615", "NULL"),
            printed("int unsigned DEFAULT 7", "4294967295", "NULL"),
            printed("tinyint(1)", "5", "-1", "0"),
            printed("tinyint unsigned", "255"),
            printed("decimal(30, 10)", "-0.0000000001", "12345678901234567890.5", "NULL"),
            printed("varchar(8) DEFAULT 'x'", "''", "'é😀 '", "NULL"),
            // The driver's own latin1 lacks five of MySQL's characters.
            new Values("varchar(8) CHARACTER SET latin1", "convert(v USING utf8mb4)", List.of("'é'", "'€'", "x'81'")),
            printed("char(4)", "'a '"),
            printed("enum('a', 'b c')", "'b c'", "'unknown'", "NULL"),
            printed("enum('a,b', 'it''s')", "'a,b'", "'it''s'"),
            printed("set('a', 'b')", "'b,a'"),
            new Values("binary(4)", HEX, List.of("x'ff'", "x''")),
            new Values("blob", HEX, List.of("x'00ff00'", "NULL")),
            printed("date", "'2024-02-29'", "'0050-01-01'", "'0000-00-00'", "'2020-00-10'", "NULL"),
            printed(
                    "datetime(3) NOT NULL DEFAULT '2001-01-01'",
                    "'2024-03-10 02:30:00.12'",
                    "'0000-00-00'",
                    "'1582-10-10'"),
            printed("datetime(6)", "'1969-12-31 23:59:59.999999'", "'9999-12-31 00:00:00'"),
            new Values(
                    "timestamp(2) NULL",
                    "concat(convert_tz(v, @@time_zone, '+00:00'), '+00')",
                    List.of("'2024-11-03 04:45:00.1'", "NULL")),
            printed("time(1)", "'-838:59:58.5'"),
            printed("json", "'{\"b\": 1.0, \"a\": [null]}'"));

    private ValueTables() {}

    /** Returns what writes the values again. */
    static Runnable onPostgres(CdcStream stream) {
        stream.execute("CREATE TYPE mood AS ENUM ('fine', 'so, so')");
        return add(stream, POSTGRES);
    }

    static Runnable onMysql(CdcStream stream) {
        return add(stream, MYSQL);
    }

    private static Runnable add(CdcStream stream, List<Values> types) {
        for (int index = 0; index < types.size(); index++) {
            stream.execute("CREATE TABLE values_%d (id int PRIMARY KEY, v %s)"
                    .formatted(index, types.get(index).type()));
            stream.table(
                    "values_" + index,
                    "id >= 0",
                    "id, %s AS v".formatted(types.get(index).printer()));
        }
        insert(stream, types, 0);
        return () -> insert(stream, types, 100);
    }

    private static void insert(CdcStream stream, List<Values> types, int firstId) {
        for (int index = 0; index < types.size(); index++) {
            int id = firstId;
            for (String literal : types.get(index).literals()) {
                stream.execute("INSERT INTO values_%d VALUES (%d, %s)".formatted(index, id++, literal));
            }
        }
    }

    private static Values plain(String type, String... literals) {
        return new Values(type, "v", List.of(literals));
    }

    private static Values printed(String type, String... literals) {
        return new Values(type, "concat(v)", List.of(literals));
    }
}
