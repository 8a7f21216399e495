package io.penstock.backup.parquet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** An independent reader of our files. It runs in this process, and fetches no extension. */
final class DuckDb implements AutoCloseable {
    private final Connection connection;
    private final Path directory;

    DuckDb(Path directory) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("threads", "1");
        this.connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        this.directory = directory;
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
        }
    }

    /** Each row as its values' text, joined by bars. The query calls the file {@code file}, its chunks {@code footer} and its schema {@code layout}. */
    List<String> query(byte[] file, String sql) throws IOException, SQLException {
        Path path = Files.write(Files.createTempFile(directory, "", ".parquet"), file);
        String asText =
                "WITH file AS (FROM read_parquet('%1$s')), footer AS (FROM parquet_metadata('%1$s')), layout AS (FROM parquet_schema('%1$s')) SELECT COLUMNS(*)::VARCHAR FROM (%2$s)"
                        .formatted(path, sql);
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(asText)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int place = 1; place <= result.getMetaData().getColumnCount(); place++) {
                    values.add(result.getString(place));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
