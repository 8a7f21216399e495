package io.penstock.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A database's structure as its server's own tool prints it, without owners, grants, publications, the names of NOT NULL constraints and Penstock's own objects. */
public final class SchemaDump {
    private static final Pattern HEADING =
            Pattern.compile("--\n-- (?:Name: |PostgreSQL database dump complete).*\n--\n");
    private static final Pattern ROUTINE = Pattern.compile("CREATE (FUNCTION|PROCEDURE) ");
    // The databases' own settings would decide how constants are printed.
    private static final String SETTINGS =
            "-c TimeZone=UTC -c standard_conforming_strings=on -c bytea_output=hex -c array_nulls=on";

    private SchemaDump() {}

    /** The statements of {@code pg_dump -s} or of SHOW CREATE, sorted, each on one line. */
    public static List<String> of(TestDatabase database) {
        if (!(database instanceof PostgresDatabase)) {
            return MysqlSchemaDump.of(database);
        }
        return Stream.of(HEADING.split(pgDump((PostgresDatabase) database).replaceAll("(?m)^SET default_table.*", "")))
                .skip(1)
                .map(String::strip)
                .flatMap(entry -> ROUTINE.matcher(entry).lookingAt() ? Stream.of(entry) : Stream.of(entry.split(";\n")))
                .map(statement -> statement.strip().replaceAll("\\s+", " ").replaceFirst(";$", ""))
                .map(statement -> statement.replaceAll("CONSTRAINT \\w+ (?=NOT NULL)", ""))
                .filter(statement -> !statement.isEmpty() && !statement.matches("(--|\\\\).*"))
                .sorted()
                .toList();
    }

    /** The statements that only one of them has, each after "source: " or "target: ". */
    public static List<String> difference(TestDatabase source, TestDatabase target) {
        List<String> wanted = of(source);
        List<String> held = of(target);
        return Stream.concat(
                        wanted.stream().filter(one -> !held.contains(one)).map(one -> "source: " + one),
                        held.stream().filter(one -> !wanted.contains(one)).map(one -> "target: " + one))
                .toList();
    }

    private static String pgDump(PostgresDatabase database) {
        Process dump = database.server()
                .client(
                        "pg_dump",
                        "--schema-only",
                        "--no-owner",
                        "--no-privileges",
                        "--no-publications",
                        "--exclude-schema=penstock",
                        "--encoding=UTF8",
                        "--dbname=dbname=%s options='%s'".formatted(database.name(), SETTINGS));
        try {
            String output = new String(dump.getInputStream().readAllBytes(), UTF_8);
            assertThat(dump.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
