package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.BIGINT;
import static io.penstock.backup.parquet.Fixtures.TEXT;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.decimal;
import static io.penstock.backup.parquet.Fixtures.rowsFile;

import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** Cells of one column, each with what DuckDB should see: the typed value's text, a bar, and the escape. */
record EdgeValues(PortableType type, String duckDbType, List<String> cells, List<String> seen) {
    static List<EdgeValues> all() {
        return Stream.of(exactNumbers(), floats(), times(), others())
                .flatMap(List::stream)
                .toList();
    }

    private static List<EdgeValues> exactNumbers() {
        String nines = "9".repeat(38);
        return List.of(
                of(PortableType.of(Family.BOOLEAN), "BOOLEAN")
                        .shown("f", "false")
                        .shown("t", "true")
                        .unheld("", "true", "0"),
                of(PortableType.of(Family.INTEGER, 16), "INTEGER").exact("0", "-32768", "32767"),
                of(PortableType.of(Family.INTEGER, 32), "INTEGER")
                        .exact("0", "-2147483648", "2147483647")
                        .respelled("007", "7")
                        .respelled("-0", "0")
                        .unheld("2147483648", "-2147483649", "", "-", "1.5", "1e3"),
                of(BIGINT, "BIGINT")
                        .exact("9007199254740993", "-9223372036854775808", "9223372036854775807")
                        .unheld("9223372036854775808", "-9223372036854775809", "18446744073709551616", nines),
                of(decimal(5, 2), "DECIMAL(5,2)")
                        .exact("0.00", "-0.01", "999.99", "-999.99")
                        .respelled("1.5", "1.50")
                        .respelled("1.500", "1.50")
                        .respelled("3", "3.00")
                        .unheld("1000.00", "1.505", "NaN", "Infinity", "-Infinity"),
                of(decimal(18, 18), "DECIMAL(18,18)")
                        .shown("0." + "9".repeat(18), "." + "9".repeat(18))
                        .unheld("1." + "0".repeat(18)),
                of(decimal(20, 0), "DECIMAL(20,0)")
                        .exact("0", "18446744073709551615", "18446744073709551616", "-18446744073709551616")
                        .respelled("00012", "12")
                        .unheld("1" + "0".repeat(20), "0.5"),
                of(decimal(38, 0), "DECIMAL(38,0)").exact(nines, "-" + nines).unheld(nines + "0", "NaN"),
                of(decimal(38, 9), "DECIMAL(38,9)")
                        .exact("0.000000000", "-0.000000001", "9".repeat(29) + ".999999999")
                        .respelled("-0.000000000", "0.000000000"),
                of(decimal(38, 38), "DECIMAL(38,38)")
                        .shown("-0." + nines, "-." + nines)
                        .unheld("1"),
                of(decimal(65, 30), "VARCHAR").exact("1." + "0".repeat(30)),
                of(PortableType.of(Family.DECIMAL), "VARCHAR").exact("1.10", "NaN"));
    }

    private static List<EdgeValues> floats() {
        return List.of(
                of(PortableType.of(Family.DOUBLE), "DOUBLE")
                        .exact(
                                "1.5",
                                "1e+20",
                                "0.0001",
                                "0.00012",
                                "1e-05",
                                "-1.25e-07",
                                "1.7976931348623157e+308",
                                "123456789.125")
                        .shown("3", "3.0")
                        .shown("0", "0.0")
                        .shown("-0", "-0.0")
                        .shown("100000000000000", "100000000000000.0")
                        .shown("1e+15", "1000000000000000.0")
                        .shown("NaN", "nan")
                        .shown("Infinity", "inf")
                        .shown("-Infinity", "-inf")
                        .respelled("3.0", "3.0")
                        .unheld("", "one", "1e999"),
                of(PortableType.of(Family.DOUBLE), "DOUBLE")
                        .exact("1.5", "3.0", "-0.0")
                        .shown("1.0E20", "1e+20")
                        .shown("4.9E-324", "5e-324")
                        .respelled("3", "3.0"),
                of(PortableType.of(Family.FLOAT), "FLOAT")
                        .exact("0.1", "3.4028235e+38")
                        .shown("100000", "100000.0")
                        .shown("1e+06", "1000000.0")
                        .shown("8.388608e+06", "8388608.0")
                        .shown("-0", "-0.0")
                        .shown("NaN", "nan")
                        .unheld("1e+39"),
                of(PortableType.of(Family.FLOAT), "FLOAT")
                        .exact("0.5", "8388608.0")
                        .shown("0.10000000149011612", "0.1"));
    }

    private static List<EdgeValues> times() {
        return List.of(
                of(PortableType.of(Family.DATE), "DATE")
                        .exact("1970-01-01", "0001-01-01", "9999-12-31", "1582-10-10", "2024-02-29")
                        .unheld(
                                "0000-00-00",
                                "0000-01-01",
                                "2025-00-10",
                                "2025-02-29",
                                "infinity",
                                "0044-03-15 BC",
                                "10000-01-01"),
                of(PortableType.of(Family.TIMESTAMP, 6), "TIMESTAMP")
                        .exact(
                                "2025-03-09 02:30:00.123456",
                                "1969-12-31 23:59:59.5",
                                "0001-01-01 00:00:00",
                                "9999-12-31 23:59:59.999999")
                        .respelled("2025-01-01 00:00:00.500000", "2025-01-01 00:00:00.5")
                        .unheld(
                                "-infinity",
                                "0044-03-15 12:00:00 BC",
                                "2025-01-01 24:00:00",
                                "2025-01-01 00:00:00.1234567"),
                of(PortableType.of(Family.TIMESTAMP, 3), "TIMESTAMP")
                        .exact("2025-01-01 00:00:00.123")
                        .shown("1969-12-31 23:59:59.500", "1969-12-31 23:59:59.5")
                        .shown("2025-01-01 00:00:00.000", "2025-01-01 00:00:00")
                        .respelled("2025-01-01 00:00:00.1234", "2025-01-01 00:00:00.1234")
                        .unheld("0000-00-00 00:00:00.000"),
                of(PortableType.of(Family.INSTANT, 6), "TIMESTAMP WITH TIME ZONE")
                        .exact("1970-01-01 00:00:00+00", "2025-03-09 02:30:00.25+00")
                        .unheld("infinity", "2025-01-01 00:00:00+01", "2025-01-01 00:00:00", "0000-00-00 00:00:00+00"),
                of(PortableType.of(Family.TIME_OF_DAY, 6), "TIME")
                        .exact("00:00:00", "23:59:59.999999", "12:00:00.5")
                        .unheld("24:00:00", "23:59:60"),
                of(PortableType.of(Family.DURATION, 1), "VARCHAR").exact("-01:02:03.5", "838:59:59.0"));
    }

    private static List<EdgeValues> others() {
        String uuid = "f0e1d2c3-b4a5-9687-7869-5a4b3c2d1e0f";
        return List.of(
                of(TEXT, "VARCHAR").exact("", " ", "naïve 🌊", "a\0b", "\\x00"),
                of(PortableType.of(Family.BITS, 10), "VARCHAR").exact("0000000101"),
                of(PortableType.of(Family.JSON), "JSON")
                        .exact("{}", "null", "{\"a\": [1, 2.50]}")
                        .unheld(""),
                of(PortableType.of(Family.BYTES), "BLOB")
                        .shown("\\x", "")
                        .shown("\\x00ff41", "\\x00\\xFFA")
                        .respelled("\\xFF", "\\xFF")
                        .unheld("", "\\x0", "\\x00zz", "\\xé", "00"),
                of(PortableType.of(Family.UUID), "VARCHAR")
                        .exact(uuid, new UUID(0, 0).toString(), uuid.toUpperCase(Locale.ROOT), ""));
    }

    private static EdgeValues of(PortableType type, String duckDbType) {
        return new EdgeValues(type, duckDbType, new ArrayList<>(), new ArrayList<>()).with(null, null, null);
    }

    private EdgeValues exact(String... texts) {
        Arrays.stream(texts).forEach(text -> shown(text, text));
        return this;
    }

    /** Needs no escape, though DuckDB prints it in its own way. */
    private EdgeValues shown(String text, String typed) {
        return with(text, typed, null);
    }

    private EdgeValues respelled(String text, String typed) {
        return with(text, typed, text);
    }

    private EdgeValues unheld(String... texts) {
        Arrays.stream(texts).forEach(text -> with(text, null, text));
        return this;
    }

    private EdgeValues with(String text, String typed, String escape) {
        cells.add(text);
        seen.add(typed + "|" + escape);
        return this;
    }

    byte[] file() {
        return rowsFile(
                List.of(column("v", type)), cells.stream().map(Fixtures::row).toList());
    }

    @Override
    public String toString() {
        return type.toString();
    }
}
