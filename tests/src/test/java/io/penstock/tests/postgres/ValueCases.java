package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.servers.Servers;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Every built-in type, and user-made ones, at their edges. */
final class ValueCases {
    private ValueCases() {}

    static List<Case> all() {
        return Stream.of(scalars(), times(), structures()).flatMap(List::stream).toList();
    }

    private static List<Case> scalars() {
        return List.of(
                of("smallint", "-32768", "32767"),
                of("integer", "-2147483648", "0"),
                of("bigint", "9007199254740993", "-9223372036854775808"),
                of("numeric", "'NaN'", "'Infinity'", "1e-40", "1.500", "repeat('9', 300)::numeric"),
                of("numeric(65, 30)", "0.000000000000000000000000000001", "-1"),
                Servers.sharedPostgres().majorVersion() < 15
                        ? of("numeric(5, 0)", "12345", "0")
                        : of("numeric(5, -2)", "1234500", "49"),
                of("real", "8388608", "0.1", "'NaN'", "'-0'", "1.17549435e-38"),
                of("float8", "pi()", "'-Infinity'", "5e-324", "1.7976931348623157e308"),
                of("money", "92233720368547758.07", "-0.01"),
                of("boolean", "true", "false"),
                of(
                        "text",
                        "''",
                        "'\\N'",
                        "'\\.'",
                        "E'\\t\\n\\r\\b\\f\\x0b\\\\'",
                        "'NULL'",
                        "'🙂 é \"'''",
                        "'{a,b}'",
                        "repeat('wide ', 400000)"),
                of("varchar(5)", "'a  '", "'🙂🙂🙂🙂🙂'"),
                of("char(5)", "'a'", "''"),
                of("bpchar", "'a  '", "'a'"),
                of("\"char\"", "'x'", "''"),
                of("name", "'pg_class'", "''"),
                of("bytea", "'\\x'", "'\\x00ff5c'", "convert_to('\\xdead', 'UTF8')"),
                of("bit(10)", "B'0000000101'", "B'1111111111'"),
                of("varbit", "B''", "B'001'"),
                of("uuid", "'00000000-0000-0000-0000-000000000000'", "'FFFFFFFF-ffff-ffff-ffff-ffffffffffff'"),
                of("inet", "'10.1.1.1'", "'::ffff:1.2.3.4/120'"),
                of("cidr", "'10.1.1.1/32'", "'2001:db8::/32'"),
                of("macaddr", "'08002b010203'"),
                of("macaddr8", "'08002b010203'"),
                of("oid", "4294967295", "0"),
                of("regclass", "'pg_class'"),
                of("regtype", "'integer'"),
                of("regconfig", "'english'"),
                of("xid", "'7'"),
                of("xid8", "'18446744073709551615'"),
                of("cid", "'3'"),
                of("tid", "'(4,2)'"),
                of("pg_lsn", "'16/B374D848'"),
                of("pg_snapshot", "'10:20:10,14,15'"),
                of("txid_snapshot", "'10:20:'"));
    }

    private static List<Case> times() {
        return List.of(
                of(
                        "date",
                        "'0001-01-01'",
                        "'4713-01-01 BC'",
                        "'infinity'",
                        "'1582-10-10'",
                        "'5874897-12-31'",
                        "'2025-02-03'"),
                of("time", "'24:00:00'", "'00:00:00.000001'"),
                of("timetz", "'24:00:00-15:59'", "'12:00+05:45'"),
                of(
                        "timestamp",
                        "'2025-03-09 02:30:00'",
                        "'-infinity'",
                        "'0044-03-15 12:00 BC'",
                        "'294276-12-31 23:59:59.999999'"),
                of("timestamp(3)", "'2025-11-02 01:30:00.1235'"),
                of("timestamptz", "'2025-03-09 02:30:00-03:30'", "'1880-01-01 00:00 Asia/Kathmandu'", "'infinity'"),
                of(
                        "interval",
                        "'-1 year +2 days -00:00:03.000004'",
                        "'178000000 years'",
                        "'-1 day -1 hour'",
                        "'700:00:00'"),
                of("interval day to minute", "'1 02:03'"));
    }

    private static List<Case> structures() {
        return List.of(
                of("json", "'{\"a\": 1,  \"a\": 2}'", "'null'", "'{}'", "'\"\\u0000\"'", "'1e400'"),
                of("jsonb", "'{\"a\": 1, \"a\": 2.50}'", "'null'", "'{}'", "'\"\\\\\\n\"'"),
                of("jsonpath", "'$.a[*] ? (@ > 2)'"),
                of("xml", "'<a b=\"c\">d</a>'", "'text <and/> more'"),
                of("tsvector", "'a:1A fat:2 ''it''''s'''"),
                of("tsquery", "'a & !b <-> c'"),
                of("point", "'(0.1,NaN)'"),
                of("line", "'{1,-1,0.3333333333333333}'"),
                of("lseg", "'[(0,0),(1,1)]'"),
                of("box", "'((0,0),(1,1))'"),
                of("path", "'[(0,0),(1,1)]'", "'((0,0),(1,1))'"),
                of("polygon", "'((0,0),(1,1),(1,0))'"),
                of("circle", "'<(0,0),1e-300>'"),
                of("numeric[]", "'{{1.10,NULL},{NaN,2}}'", "'{}'", "'[0:1]={1,2}'"),
                of("text[]", "ARRAY['', 'NULL', NULL, 'a,\"b\\', E'\\n']", "'{}'"),
                of("varchar(3)[]", "'{abc,d}'"),
                of("bytea[]", "ARRAY['\\x00'::bytea, '', NULL]"),
                of("box[]", "'{(1,1),(0,0);(2,2),(1,1)}'"),
                of("jsonb[]", "ARRAY['{}'::jsonb, 'null', NULL]"),
                of("timestamptz[]", "'{2025-01-01 00:00+01,infinity}'"),
                of("int4range", "'[1,5]'", "'empty'", "'(,)'"),
                of("int8range", "'[9007199254740993,)'"),
                of("numrange", "'(1.10,2.000]'"),
                of("daterange", "'[2025-01-01,infinity]'"),
                of("tsrange", "'[2025-03-09 02:30,)'"),
                of("tstzrange", "'[2025-01-01 00:00+01,2025-06-01 00:00+02)'"),
                of("int4multirange", "'{[1,2],[5,7)}'", "'{}'"),
                of("tstzmultirange", "'{[2025-01-01 00:00+01,)}'"),
                of("kinds.mood", "'o''k'", "'happy 🙂'"),
                of("kinds.mood[]", "'{sad,NULL}'"),
                of("kinds.price", "0.10", "999999.99"),
                of("kinds.price[]", "'{0.10}'"),
                of("kinds.moods", "'{sad,\"happy 🙂\"}'"),
                of("kinds.span", "'[0.1,0.30000000000000004)'"),
                of("kinds.span_multirange", "'{[1,2),[3,4)}'"),
                of("kinds.address", "'(\"a, b\",sad,1.50)'", "'(,,)'"),
                of("citext", "'MiXed'"),
                of("hstore", "'a=>1, \"b c\"=>NULL'"),
                of("ltree[]", "'{top.middle}'"));
    }

    /**
     * Each value takes every path. Only the source can tell that the filter passes it; beside a large column that never
     * changes, it is updated by a patch; and a new key has it read back.
     */
    private static Case of(String type, String... values) {
        String[] withNull =
                Stream.concat(Arrays.stream(values), Stream.of("NULL")).toArray(String[]::new);
        return Case.ofValues("values of " + type, type, withNull)
                .alsoAtFirst(
                        "ALTER TABLE $t ADD big text DEFAULT repeat('x', 10000), ALTER big SET STORAGE EXTERNAL; UPDATE $t SET big = DEFAULT")
                .where("md5(format('%s', v)) <> ''")
                .then("UPDATE $t SET id = id + 100");
    }
}
