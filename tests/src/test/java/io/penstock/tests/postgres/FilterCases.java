package io.penstock.tests.postgres;

import static io.penstock.tests.conformance.Case.filter;

import io.penstock.tests.conformance.Case;
import java.util.List;
import java.util.stream.Stream;

/** Filters that must mean what Postgres means by them. */
final class FilterCases {
    private static final String[] WORDS = {
        "'EU'", "'eu'", "'EU '", "'Éu'", "U&'E\\0301u'", "'ß'", "'ss'", "'z'", "''", "NULL"
    };
    private static final String[] NUMBERS = {
        "0.1", "0.5", "0.50", "1", "-2", "'NaN'", "'Infinity'", "'-Infinity'", "NULL"
    };
    private static final String[] DATES = {
        "'2025-03-10'", "'2025-03-11'", "'0044-03-15 BC'", "'12025-01-01'", "'infinity'", "'-infinity'", "NULL"
    };
    private static final String[] INSTANTS = {
        "'2024-12-31 23:59:59.999999Z'",
        "'2025-01-01 00:00Z'",
        "'2025-01-01 00:00:00.5Z'",
        "'2025-01-01 05:00+05:45'",
        "'2025-01-01 02:00Z'",
        "'infinity'"
    };
    private static final String[] DOCUMENTS = {
        "'{\"a\": {\"b\": 2}}'", "'{\"a\": {\"b\": 0}}'", "'{\"c\": null}'", "'[]'", "'null'", "NULL"
    };

    private FilterCases() {}

    static List<Case> all() {
        return Stream.of(text(), numbers(), times(), others())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Case> text() {
        return List.of(
                filter("F5", "text", "v = 'EU'", WORDS),
                filter("F5", "varchar(4)", "v NOT IN ('EU', 'ss')", WORDS),
                filter("F5", "char(4)", "v = 'EU'", WORDS),
                filter("F5", "varchar(4)", "v = 'EU'::char(3)", WORDS),
                filter("F5", "text", "v::varchar(1) = 'E'", WORDS),
                filter("F5", "citext", "v = 'eu'", WORDS),
                filter("F5", "text COLLATE kinds.loose", "v = 'eu'", WORDS),
                filter("F5", "text COLLATE kinds.loose", "v IN ('ss', 'Z')", WORDS),
                filter("F5", "text", "v COLLATE kinds.loose = 'eu'", WORDS),
                filter("F5", "text", "v = 'eu' COLLATE kinds.loose", WORDS),
                filter("F5", "text", "v < 'f'", WORDS),
                filter("F5", "text COLLATE \"en-US-x-icu\"", "v < 'f'", WORDS),
                filter("F5", "text COLLATE \"tr-x-icu\"", "lower(v) = 'ı'", "'I'", "'İ'", "'i'"),
                filter("LIKE", "text", "v LIKE 'E_%' OR v ILIKE 'S%'", WORDS),
                filter("regex", "text", "v ~ '^[A-Z]{2}\\s?$'", WORDS),
                filter(
                        "quoting",
                        "text",
                        "v IN ('a;b', 'it''s', $$?)$$, E'back\\\\slash') -- a comment; with (",
                        "'a;b'",
                        "'it''s'",
                        "'x'",
                        "'?)'",
                        "'back\\slash'"),
                filter("quoting", "text", "v = 'it''s'", "'it''s'", "'its'", "'it''''s'"),
                filter("unaccent", "text", "unaccent(v) = 'Eu'", WORDS),
                filter("clock words", "text", "v = 'today'", "'today'", "'now'"),
                filter(
                        "search",
                        "text",
                        "to_tsvector('english', v) @@ to_tsquery('english', 'run')",
                        "'running'",
                        "'walked'"));
    }

    private static List<Case> numbers() {
        return List.of(
                filter("F9", "numeric", "v > 0.5", NUMBERS),
                filter("F9", "numeric", "v = 0.5", NUMBERS),
                filter("F9", "numeric", "v = 'NaN'", NUMBERS),
                filter("F9", "numeric", "v::integer = 1", "0.5", "1.4", "1.5", "0.4"),
                filter("F9", "numeric", "v::numeric(2, 0) = 1", "0.5", "1.4", "1.5", "0.4"),
                filter("F9", "float8", "v > 0.5", NUMBERS),
                filter("F10", "real", "v > 0.1", NUMBERS),
                filter("F10", "real", "v = 0.1 OR v = 0.5", NUMBERS),
                filter("T1", "bigint", "v = 9007199254740993", "9007199254740992", "9007199254740993"),
                filter("integers", "integer", "v > 1.5 OR -1 >= v", "1", "2", "0", "-1", "NULL"),
                filter("integers", "smallint", "v NOT IN (1, NULL) OR v = 2", "1", "2", "3"),
                filter("function", "integer", "is_even(v)", "1", "2", "NULL"),
                filter("domain", "kinds.price", "v BETWEEN 1 AND 2", "0.99", "1", "2.01"));
    }

    private static List<Case> times() {
        return List.of(
                filter("F6", "date", "v = '2025-03-10 09:00'", DATES),
                filter("F6", "date", "v < timestamp '2025-03-10 09:00'", DATES),
                filter("T4", "date", "v > '2025-03-10'", DATES),
                filter("T4", "date", "v > '0100-01-01 BC'", DATES),
                filter(
                        "F7",
                        "timestamp",
                        "v = '2025-01-01 00:00:00.0001255'",
                        "'2025-01-01 00:00:00.000125'",
                        "'2025-01-01 00:00:00.000126'"),
                filter("F7", "timestamp(0)", "v < '2025-01-01 00:00:00.4'", "'2025-01-01'", "'2025-01-01 00:00:01'"),
                filter("F8", "timestamptz", "v >= '2025-01-01'", INSTANTS),
                filter("F8", "timestamptz", "v > '2025-01-01 01:00+01'", INSTANTS),
                filter("F8", "timestamptz", "v::date = '2025-01-01'", INSTANTS),
                filter("F8", "timestamptz", "v >= date '2025-01-01' + interval '1 hour'", INSTANTS),
                filter("F8", "timestamptz", "extract(year FROM v AT TIME ZONE 'America/New_York') = 2024", INSTANTS),
                filter("F11", "time", "v = '09:15'", "'09:15:00.000'", "'09:15:00.001'"),
                filter("interval", "interval", "v = '1 day'", "'24 hours'", "'1 day'", "'-1 day +1 second'"));
    }

    private static List<Case> others() {
        return List.of(
                filter(
                        "F11",
                        "uuid",
                        "v = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'",
                        "'a0eebc999c0b4ef8bb6d6bb9bd380a11'",
                        "'00000000-0000-0000-0000-000000000000'"),
                filter("F11", "inet", "v = '10.1.1.1/32'", "'10.1.1.1'", "'10.1.1.1/24'"),
                filter("F11", "cidr", "v <<= '10.0.0.0/8'", "'10.1.0.0/16'", "'192.0.2.0/24'"),
                filter(
                        "F11",
                        "macaddr8",
                        "v = '08:00:2b:01:02:03'",
                        "'08:00:2b:ff:fe:01:02:03'",
                        "'08:00:2b:01:02:03:00:00'"),
                filter("boolean", "boolean", "NOT v", "true", "false", "NULL"),
                filter("boolean", "boolean", "v IS NOT TRUE", "true", "false", "NULL"),
                filter("JSON", "jsonb", "v ? 'c' OR v #>> '{a,b}' = '2'", DOCUMENTS),
                filter("JSON", "jsonb", "v @? '$.a.b ? (@ > 1)'", DOCUMENTS),
                filter("JSON", "json", "v -> 'a' ->> 'b' = '0'", DOCUMENTS),
                filter("array", "text[]", "'EU' = ANY (v)", "'{EU,US}'", "'{US,NULL}'", "'{}'", "NULL"),
                filter("array", "integer[]", "v && '{1,2}'", "'{2,3}'", "'{{3},{4}}'", "NULL"),
                filter("enum", "kinds.mood", "v > 'sad'", "'sad'", "'o''k'", "'happy 🙂'", "NULL"),
                filter("range", "int4range", "v @> 5", "'[1,5]'", "'[1,5)'", "'empty'"),
                filter("composite", "kinds.address", "v IS NULL", "'(,,)'", "'(a,sad,1)'", "NULL"),
                filter("composite", "kinds.address", "(v).street = 'RUE'", "'(rue,,)'", "'(a,sad,1)'"),
                filter("bytea", "bytea", "v = '\\xdead'", "'\\xdead'", "'\\x5c7864656164'"),
                filter("qualified", "integer", "$t.v = 1", "1", "2"),
                filter("whole row", "integer", "to_jsonb($t) ->> 'v' = '1'", "1", "2"),
                filter("constant", "integer", "1 < 2", "1", "2"));
    }
}
