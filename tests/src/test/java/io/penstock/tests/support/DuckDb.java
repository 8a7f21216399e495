package io.penstock.tests.support;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** Reads a backup's files with no code of ours. */
public final class DuckDb implements AutoCloseable {
    private final Path backup;
    private final Connection connection;

    public DuckDb(Object backup) {
        this.backup = Path.of(backup.toString());
        try {
            this.connection = DriverManager.getConnection("jdbc:duckdb:");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        Sql.execute(connection, "SET autoinstall_known_extensions = false; SET threads = 1; SET TimeZone = 'UTC'");
    }

    /** The first column of each row, where {@code $files} stands for the files. Without any there are no rows. */
    public List<String> query(String sql, List<String> files) {
        String list = files.stream()
                .map(file -> "'" + backup.resolve(file) + "'")
                .collect(joining(", ", "read_parquet([", "])"));
        return files.isEmpty() ? List.of() : Sql.query(connection, sql.replace("$files", list));
    }

    /** Compares a column with what the source prints for it. The stored text stands in only where the typed column is NULL. */
    public List<String> difference(List<String> printed, JsonNode manifest, String table, String column) {
        List<String> files = Backups.files(manifest, "rows", table);
        String type = query("SELECT typeof(%s) FROM $files".formatted(column), files).stream()
                .findFirst()
                .orElse("");
        String typed = type.equals("BLOB")
                ? "'\\x' || lower(hex(%s))"
                : type.equals("FLOAT") ? "%s::DOUBLE::VARCHAR" : "%s::VARCHAR";
        List<String> read = query(
                "SELECT coalesce(%s, _penstock_text['%s']) FROM $files".formatted(typed.formatted(column), column),
                files);
        List<String> expected = normalized(printed, type);
        List<String> actual = normalized(read, type);
        return expected.equals(actual)
                ? List.of()
                : List.of("%s has %.400s, not %.400s"
                        .formatted(type, without(actual, expected), without(expected, actual)));
    }

    @Override
    public void close() {
        Sql.close(connection);
    }

    private static List<String> without(List<String> values, List<String> others) {
        return values.stream().filter(value -> !others.contains(value)).toList();
    }

    private static List<String> normalized(List<String> values, String type) {
        return values.stream()
                .map(value -> value == null ? "NULL" : "'" + normalized(value, type) + "'")
                .sorted()
                .toList();
    }

    private static String normalized(String value, String type) {
        if (type.matches("FLOAT|DOUBLE")) {
            double number =
                    Double.parseDouble(value.replaceFirst("inf$", "Infinity").replaceFirst("-?nan", "NaN"));
            return type.equals("FLOAT") ? Float.toString((float) number) : Double.toString(number);
        } else if (type.matches(".*INT|INTEGER|DECIMAL.*") && value.matches("-?[\\d.]+")) {
            return new BigDecimal(value).stripTrailingZeros().toPlainString();
        } else if (type.startsWith("TIME")) {
            return value.replace("+00", "").replaceFirst("(\\.\\d*?)0+$", "$1").replaceFirst("\\.$", "");
        }
        // A tablet's text for a document is spaced and escaped in its own way.
        return type.equals("JSON") ? respelled(value) : type.equals("BOOLEAN") ? value.substring(0, 1) : value;
    }

    private static String respelled(String json) {
        try {
            ObjectMapper mapper = JsonMapper.builder()
                    .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                    .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                    .build();
            return mapper.writeValueAsString(mapper.readTree(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
