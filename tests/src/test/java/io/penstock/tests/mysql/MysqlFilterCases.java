package io.penstock.tests.mysql;

import static io.penstock.tests.conformance.Case.filter;

import io.penstock.tests.conformance.Case;
import java.util.ArrayList;
import java.util.List;

/** Filters whose meaning is MySQL's own. Collations at large are in {@link JudgeDifferentialTest}. */
public final class MysqlFilterCases {
    private static final String[] REGIONS = {"'eu'", "'US'", "'EU '", "'Éu'", "'EU'", "NULL", "''"};

    private MysqlFilterCases() {}

    /** For the version of that name. */
    public static List<Case> all(String version) {
        boolean mariaDb = version.equals("mariadb");
        List<Case> cases = new ArrayList<>(List.of(
                filter("varchar(8) COLLATE utf8mb4_general_ci", "v = 'eu'", REGIONS),
                filter("varchar(8) COLLATE utf8mb4_bin", "v = 'EU'", REGIONS),
                filter(
                        "varchar(8) COLLATE " + (mariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_ai_ci"),
                        "v = 'EU'",
                        REGIONS),
                filter("char(8)", "v = \"eu\" # a comment", REGIONS),
                filter("text CHARACTER SET latin1", "v < 'f' AND length(v) = 2", REGIONS),
                filter("varchar(8)", "v COLLATE utf8mb4_bin = 'eu' || v REGEXP '^U' -- ?", REGIONS),
                filter("varchar(8)", "v = 1", "'1'", "'2'", "'1x'", "' 1.0'", "'x'"),
                filter("varchar(8)", "v LIKE 'a\\_%'", "'a_b'", "'axb'", "'A_'"),
                filter("varbinary(8)", "v = 'eu'", "'eu'", "'EU'", "'eu '", "X'FF'"),
                filter("binary(4)", "v = X'AB000000'", "X'AB'", "X'AC'", "X'AB0000'"),
                filter("enum('us', 'eu', '1')", "v = 'EU'", "'eu'", "'us'", "'1'", "NULL", "'none'"),
                filter("enum('us', 'eu', 'as')", "v > 1 AND v < 'b'", "'as'", "'us'", "'eu'"),
                filter("enum('a', '😀', '😁', '?') COLLATE utf8mb4_bin", "v = '😁' OR v = 1", "3", "2", "4", "1"),
                filter("enum('eu', 'EU') CHARACTER SET binary", "v = 'eu'", "'eu'", "'EU'", "NULL"),
                filter("set('x', 'y', 'z')", "find_in_set('z', v) AND v & 1", "'x,z'", "'z'", "''", "'x,y,z'"),
                filter("float", "v = 0.1 OR v = 0.5", "0.5", "0.1", "NULL"),
                filter("float", "v > 0.1", "0.1", "0.05", "8388608"),
                filter("double", "v = 0.1", "0.1", "0.10000000000000002", "1e300"),
                filter(
                        "bigint unsigned",
                        "v > 9223372036854775807",
                        "18446744073709551615",
                        "1",
                        "9223372036854775808",
                        "9223372036854775807"),
                filter("bigint", "v = 9007199254740993", "9007199254740993", "9007199254740992", "-1"),
                filter("bigint", "v = 9007199254740993e0", "9007199254740993", "1", "9007199254740992"),
                filter("integer", "v IN (1, '2', -3) AND NOT v = - 3", "1", "-3", "2", "NULL"),
                filter("integer", "v NOT IN (1, 2.5) AND v <> 4 OR v IS NULL", "3", "1", "4", "NULL"),
                filter("integer", "!v = 0 XOR v BETWEEN 2 AND 3", "1", "2", "0", "4"),
                filter("integer", "is_even(v) AND 6 / v > 1", "2", "0", "3", "4", "8"),
                filter("int(5) zerofill", "v LIKE '00%'", "7", "12345", "100"),
                filter("tinyint(1)", "v", "2", "0", "-1", "NULL"),
                filter("tinyint(1)", "v = TRUE", "1", "2", "0"),
                filter("bit(10)", "v = b'101' OR length(v) <> 2", "5", "773", "0"),
                filter(
                        "decimal(65, 30)",
                        "v > 0.000000000000000000000000000001",
                        "0.000000000000000000000000000002",
                        "0.000000000000000000000000000001",
                        "-5"),
                filter("year", "v = 24", "2024", "1999", "0"),
                filter(
                        "date",
                        "v = '2025-03-10 09:00:00' OR v = '2025-03-11 00:00:00'",
                        "'2025-03-11'",
                        "'2025-03-10'",
                        "NULL"),
                filter(
                        "date",
                        "v < '2025-03-01'",
                        "'2025-02-31'",
                        "'2025-03-01'",
                        "'0000-00-00'",
                        "'2025-00-10'",
                        "'2025-03-00'"),
                filter("date", "v IS NULL OR month(v) = 0", "NULL", "'2025-01-01'", "'0000-00-00'", "'2025-00-10'"),
                filter(
                        "datetime(3)",
                        "v >= '2025-01-01'",
                        "'2025-01-01'",
                        "'2024-12-31 23:59:59.999'",
                        "'2025-01-01 00:00:00.001'"),
                filter(
                        "datetime(6)",
                        "v = '2025-01-01 00:00:00.1234565'",
                        "'2025-01-01 00:00:00.123456'",
                        "'2025-01-01'",
                        "'2025-01-01 00:00:00.123457'",
                        "NULL"),
                filter(
                        "timestamp(1) NULL",
                        "v >= '2025-01-01'",
                        "'2024-12-31 14:30:00'",
                        "'2024-12-31 14:29:59.9'",
                        "'2025-06-01'",
                        "0"),
                filter(
                        "time(1)",
                        "v < '-00:00:00.1' OR v = '09:15'",
                        "'-00:00:00.5'",
                        "'00:00:00'",
                        "'09:15:00'",
                        "'700:00:00'"),
                filter(
                        "json",
                        "json_unquote(json_extract(v, '$.r')) = 'EU'",
                        "'{\"r\": \"EU\"}'",
                        "'{\"r\": \"eu\"}'",
                        "'{\"r\": \"EU\", \"é\": [1.5]}'",
                        "'null'",
                        "NULL"),
                filter(
                        "json",
                        "json_type(v) = 'NULL' OR json_type(json_extract(v, '$[0]')) = 'DATE'",
                        "'null'",
                        "NULL",
                        "json_array(DATE '2025-01-01')",
                        "'[\"2025-01-01\"]'"),
                filter("point", "st_x(v) > 1", "point(2, 3)", "point(1, 3)", "NULL")));
        if (mariaDb) {
            cases.add(filter("varchar(8) COLLATE utf8mb4_uca1400_ai_ci", "v = 'eu'", REGIONS));
            cases.add(filter(
                    "uuid",
                    "v = '123E4567E89B12D3A456426655440000'",
                    "'123e4567-e89b-12d3-a456-426655440000'",
                    "'00000000-0000-0000-0000-000000000000'",
                    "NULL"));
            cases.add(filter("inet6", "v > '::ffff:10.0.0.9'", "'::ffff:10.0.0.10'", "'::1'", "'fe80::'"));
        } else {
            cases.add(filter(
                    "json", "v->'$[0]' = 1.0", "'[1]'", "json_array(0.9999999999999999e0)", "'[1.0]'", "'[\"1\"]'"));
        }
        return cases;
    }
}
