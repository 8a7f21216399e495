package io.penstock.tests.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.conformance.Case;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Values that must be the same through the copy and through the binlog. */
public final class MysqlValueCases {
    private MysqlValueCases() {}

    /** For the version of that name. */
    public static List<Case> all(String version) {
        boolean mariaDb = version.equals("mariadb");
        List<Case> cases = new ArrayList<>(
                List.of(
                        of("tinyint(1)", "2", "-1", "-128", "127"),
                        of("tinyint unsigned", "255", "0"),
                        of("smallint", "-32768", "32767"),
                        of("mediumint", "-8388608", "8388607", "-1"),
                        of("mediumint unsigned", "16777215", "0"),
                        of("int unsigned", "4294967295", "0"),
                        of("int(7) zerofill", "42", "0"),
                        of("bigint", "-9223372036854775808", "9223372036854775807", "9007199254740993"),
                        of("bigint unsigned", "18446744073709551615", "9223372036854775808", "0"),
                        of(
                                "decimal(65, 30)",
                                "9".repeat(35) + "." + "9".repeat(30),
                                "-" + "1".repeat(35) + "." + "0".repeat(29) + "1",
                                "0",
                                "-0.5",
                                "1000000000"),
                        of("decimal(5, 5)", "0.00001", "-0.99999", "0"),
                        of("decimal(18, 0)", "999999999999999999", "-1000000000", "0"),
                        of("decimal(8, 2) zerofill", "1.5", "0"),
                        of("float", "8388608", "0.1", "-3.402823466e38", "1e-45", "7.038531e-26", "16777215"),
                        of("float(7, 2)", "12345.67", "-0.01"),
                        of("double", "1.7976931348623157e308", "4.9e-324", "0.1", "2e23", "-0e0", "123456789012345678"),
                        of("double(20, 4)", "1234567.0001", "0.1"),
                        of("bit(1)", "1", "0"),
                        of("bit(10)", "b'0000010101'", "b'1000000000'", "0"),
                        of("bit(64)", "18446744073709551615", "1"),
                        of("binary(8)", "X'AB00'", "X''", "X'0000000000000001'", "X'20'"),
                        of("varbinary(300)", "X'00FF00'", "X''", "X'2000'", "repeat(X'FE', 300)"),
                        of("longblob", "repeat(X'00FF', 100000)", "X''", "NULL"),
                        of("char(100)", "'a '", "''", "repeat('😀', 100)", "' a'"),
                        of("varchar(300)", "'it''s \\\\ \"x\"\\0\\n\\Z'", "'a '", "'😀'", "''", "NULL"),
                        of("mediumtext", "repeat('é', 100000)", "''"),
                        of(
                                "enum('a', 'b''c', 'd,e', 'f\\\\g', '2', '1', 'é')",
                                "'b''c'",
                                "'d,e'",
                                "4",
                                "'1'",
                                "5",
                                "'é'"),
                        of("enum('a', '😀', '😁', '?') COLLATE utf8mb4_bin", "2", "3", "4", "1"),
                        of("enum('é', '€') CHARACTER SET latin1", "1", "2"),
                        of("enum('a', 'A', '3D') CHARACTER SET binary", "2", "1", "'3D'"),
                        of("set('a', 'A') CHARACTER SET binary", "2", "3", "''"),
                        of(
                                IntStream.range(0, 300)
                                        .mapToObj(index -> "'v" + index + "'")
                                        .collect(joining(", ", "enum(", ")")),
                                "300",
                                "256",
                                "1"),
                        of("set('x', 'y', 'z')", "'x,z'", "''", "7"),
                        of(
                                IntStream.range(0, 64)
                                        .mapToObj(index -> "'m" + index + "'")
                                        .collect(joining(", ", "set(", ")")),
                                "'m0,m63'",
                                "'m8'"),
                        of("year", "0", "1901", "2155", "'0'"),
                        of("date", "'0000-00-00'", "'2025-00-10'", "'0001-01-01'", "'9999-12-31'", "'2025-02-31'"),
                        of(
                                "datetime",
                                "'0000-00-00 00:00:00'",
                                "'2025-03-09 02:30:00'",
                                "'9999-12-31 23:59:59'",
                                "'2025-01-00 01:02:03'"),
                        of("point", "st_geomfromtext('POINT(1 2)', 4326)", "point(-0.5, 1e100)"),
                        of(
                                "geometry",
                                "st_geomfromtext('LINESTRING(1 2, 3 4)', 4326)",
                                "st_geomfromtext('POLYGON((0 0, 1 0, 1 1, 0 0))', 3857)",
                                "point(1, 2)"),
                        of("geometrycollection", "st_geomfromtext('GEOMETRYCOLLECTION(POINT(1 2))')", "NULL"),
                        of(
                                "json",
                                "'{}'",
                                "'[]'",
                                "'null'",
                                "NULL",
                                "'\"a\\\\u0000\\\\n\\\\\"\\\\u001f/é😀\\\\u007f\"'",
                                "'{\"b\": [true, false, null, {\"\": -1}], \"aa\": 70000}'",
                                "'[-32768, 65535, -2147483648, 4294967295, -9223372036854775808, 18446744073709551615]'",
                                "'[1.5, 1e15, 1e14, 1e-15, 1e-16, 100.0, -0.0, 5e-324, 1.7976931348623157e308]'",
                                "json_array(0.9999999999999999e0, 123456789.12345679e0, 1.10, 12345678901234567890.123456789, json_object('a\"b', 0.1e0 + 0.2e0))",
                                "json_object('d', DATE '2025-01-02', 't', TIME '-101:02:03.5', 's', TIMESTAMP '2025-01-02 03:04:05.6')",
                                "json_array(repeat('x', 70000), 70000, -70000, json_object('k', repeat('y', 200), 'n', 4000000000))")));
        for (int digits = 0; digits <= 6; digits++) {
            cases.add(of(
                    "time(" + digits + ")",
                    "'-01:02:03.5'",
                    "'-00:00:00.000001'",
                    "'-00:00:00.111111'",
                    "'838:59:59'",
                    "'-838:59:59'",
                    "'700:00:00.123456'",
                    "'00:00:00'"));
            cases.add(of("datetime(" + digits + ")", "'2025-12-31 23:59:58.123456'", "'1000-01-01'"));
            cases.add(of(
                    "timestamp(" + digits + ") NULL",
                    "'2025-03-09 02:30:00.123456'",
                    "0",
                    "'1970-01-01 00:00:01'",
                    "'2038-01-18 17:44:07'"));
        }
        Map<String, String> texts = new TreeMap<>(Map.of(
                "latin1",
                "é€\u0081ÿ",
                "cp1251",
                "Жя№",
                "swe7",
                "åÄö",
                "sjis",
                "表ｱ\\\\",
                "ujis",
                "丂ｱ日",
                "gbk",
                "中文丂",
                "big5",
                "許功",
                "euckr",
                "한글",
                "ucs2",
                "é日?",
                "utf8mb3",
                "é日"));
        Stream.of("utf16", "utf16le", "utf32").forEach(charset -> texts.put(charset, "é😀?"));
        if (mariaDb) {
            cases.add(of(
                    "uuid",
                    "'00000000-0000-0000-0000-000000000000'",
                    "'123e4567-e89b-12d3-a456-426655440000'",
                    "'0190b5a0-7c1e-7abc-8def-0123456789ab'",
                    "'ffffffff-ffff-4fff-bfff-ffffffffff00'"));
            cases.add(of(
                    "inet6",
                    "'::'",
                    "'::1'",
                    "'::ffff:10.0.0.0'",
                    "'::1.2.3.4'",
                    "'fe80::'",
                    "'1:0:2:3:4:5:6:7'",
                    "'1:0:0:2:0:0:0:3'",
                    "'1:2:3:4:5:6:7:8'"));
            cases.add(of("inet4", "'10.0.0.0'", "'0.0.0.0'", "'255.1.2.3'"));
            cases.add(of("text COMPRESSED", "repeat('x', 1000)", "'a'", "''"));
            cases.add(of("varchar(300) COMPRESSED", "repeat('x', 300)", "'a'"));
        } else {
            texts.put("gb18030", "中😀é");
            cases.add(of("json", "json_array(X'ABCD', repeat(X'01', 100), b'101')", "'1'"));
        }
        if (version.equals("9")) {
            cases.add(of("vector(3)", "string_to_vector('[1, 2.5, 0]')", "string_to_vector('[0]')"));
        }
        texts.forEach((charset, text) -> {
            cases.add(of("varchar(20) CHARACTER SET " + charset, "'a" + text + " '", "''"));
            cases.add(of("char(20) CHARACTER SET " + charset, "'" + text + "a '", "''"));
        });
        return cases;
    }

    private static Case of(String type, String... values) {
        return Case.ofValues(type.substring(0, Math.min(type.length(), 60)) + " arrives exactly", type, values);
    }
}
