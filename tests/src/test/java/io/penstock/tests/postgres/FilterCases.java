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
        return Stream.of(text(), locales(), numbers(), times(), others())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Case> text() {
        return List.of(
                filter("text", "v = 'EU'", WORDS),
                filter("varchar(4)", "v NOT IN ('EU', 'ss')", WORDS),
                filter("char(4)", "v = 'EU'", WORDS),
                filter("varchar(4)", "v = 'EU'::char(3)", WORDS),
                filter("text", "v::varchar(1) = 'E'", WORDS),
                filter("citext", "v = 'eu'", WORDS),
                filter("text COLLATE kinds.loose", "v = 'eu'", WORDS),
                filter("text COLLATE kinds.loose", "v IN ('ss', 'Z')", WORDS),
                filter("text", "v COLLATE kinds.loose = 'eu'", WORDS),
                filter("text", "v = 'eu' COLLATE kinds.loose", WORDS),
                filter("text", "v < 'f'", WORDS),
                filter("text", "v LIKE 'E_%' OR v ILIKE 'S%'", WORDS),
                filter("text", "v ~ '^[A-Z]{2}\\s?$'", WORDS),
                filter(
                        "text",
                        "v IN ('a;b', 'it''s', $$?)$$, E'back\\\\slash') -- a comment; with (",
                        "'a;b'",
                        "'it''s'",
                        "'x'",
                        "'?)'",
                        "'back\\slash'"),
                filter("text", "v = 'it''s'", "'it''s'", "'its'", "'it''''s'"),
                filter("text", "unaccent(v) = 'Eu'", WORDS),
                filter("text", "v = 'today'", "'today'", "'now'"),
                filter("text", "to_tsvector('english', v) @@ to_tsquery('english', 'run')", "'running'", "'walked'"));
    }

    private static List<Case> locales() {
        return !PostgresTestEngine.hasIcu()
                ? List.of()
                : List.of(
                        filter("text COLLATE \"en-US-x-icu\"", "v < 'f'", WORDS),
                        filter("text COLLATE \"tr-x-icu\"", "lower(v) = 'ı'", "'I'", "'İ'", "'i'"));
    }

    private static List<Case> numbers() {
        return List.of(
                filter("numeric", "v > 0.5", NUMBERS),
                filter("numeric", "v = 0.5", NUMBERS),
                filter("numeric", "v = 'NaN'", NUMBERS),
                filter("numeric", "v::integer = 1", "0.5", "1.4", "1.5", "0.4"),
                filter("numeric", "v::numeric(2, 0) = 1", "0.5", "1.4", "1.5", "0.4"),
                filter("float8", "v > 0.5", NUMBERS),
                filter("real", "v > 0.1", NUMBERS),
                filter("real", "v = 0.1 OR v = 0.5", NUMBERS),
                filter("bigint", "v = 9007199254740993", "9007199254740992", "9007199254740993"),
                filter("integer", "v > 1.5 OR -1 >= v", "1", "2", "0", "-1", "NULL"),
                filter("smallint", "v NOT IN (1, NULL) OR v = 2", "1", "2", "3"),
                filter("integer", "is_even(v)", "1", "2", "NULL"),
                filter("kinds.price", "v BETWEEN 1 AND 2", "0.99", "1", "2.01"));
    }

    private static List<Case> times() {
        return List.of(
                filter("date", "v = '2025-03-10 09:00'", DATES),
                filter("date", "v < timestamp '2025-03-10 09:00'", DATES),
                filter("date", "v > '2025-03-10'", DATES),
                filter("date", "v > '0100-01-01 BC'", DATES),
                filter(
                        "timestamp",
                        "v = '2025-01-01 00:00:00.0001255'",
                        "'2025-01-01 00:00:00.000125'",
                        "'2025-01-01 00:00:00.000126'"),
                filter("timestamp(0)", "v < '2025-01-01 00:00:00.4'", "'2025-01-01'", "'2025-01-01 00:00:01'"),
                filter("timestamptz", "v >= '2025-01-01'", INSTANTS),
                filter("timestamptz", "v > '2025-01-01 01:00+01'", INSTANTS),
                filter("timestamptz", "v::date = '2025-01-01'", INSTANTS),
                filter("timestamptz", "v >= date '2025-01-01' + interval '1 hour'", INSTANTS),
                filter("timestamptz", "extract(year FROM v AT TIME ZONE 'America/New_York') = 2024", INSTANTS),
                filter("time", "v = '09:15'", "'09:15:00.000'", "'09:15:00.001'"),
                filter("interval", "v = '1 day'", "'24 hours'", "'1 day'", "'-1 day +1 second'"));
    }

    private static List<Case> others() {
        return List.of(
                filter(
                        "uuid",
                        "v = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'",
                        "'a0eebc999c0b4ef8bb6d6bb9bd380a11'",
                        "'00000000-0000-0000-0000-000000000000'"),
                filter("inet", "v = '10.1.1.1/32'", "'10.1.1.1'", "'10.1.1.1/24'"),
                filter("cidr", "v <<= '10.0.0.0/8'", "'10.1.0.0/16'", "'192.0.2.0/24'"),
                filter("macaddr8", "v = '08:00:2b:01:02:03'", "'08:00:2b:ff:fe:01:02:03'", "'08:00:2b:01:02:03:00:00'"),
                filter("boolean", "NOT v", "true", "false", "NULL"),
                filter("boolean", "v IS NOT TRUE", "true", "false", "NULL"),
                filter("jsonb", "v ? 'c' OR v #>> '{a,b}' = '2'", DOCUMENTS),
                filter("jsonb", "v @? '$.a.b ? (@ > 1)'", DOCUMENTS),
                filter("json", "v -> 'a' ->> 'b' = '0'", DOCUMENTS),
                filter("text[]", "'EU' = ANY (v)", "'{EU,US}'", "'{US,NULL}'", "'{}'", "NULL"),
                filter("integer[]", "v && '{1,2}'", "'{2,3}'", "'{{3},{4}}'", "NULL"),
                filter("kinds.mood", "v > 'sad'", "'sad'", "'o''k'", "'happy 🙂'", "NULL"),
                filter("int4range", "v @> 5", "'[1,5]'", "'[1,5)'", "'empty'"),
                filter("kinds.address", "v IS NULL", "'(,,)'", "'(a,sad,1)'", "NULL"),
                filter("kinds.address", "(v).street = 'RUE'", "'(rue,,)'", "'(RUE,,)'", "'(a,sad,1)'"),
                filter("bytea", "v = '\\xdead'", "'\\xdead'", "'\\x5c7864656164'"),
                filter("integer", "$t.v = 1", "1", "2"),
                filter("integer", "to_jsonb($t) ->> 'v' = '1'", "1", "2"),
                filter("integer", "1 < 2", "1", "2"));
    }
}
