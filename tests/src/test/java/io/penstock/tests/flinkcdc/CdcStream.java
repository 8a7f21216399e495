package io.penstock.tests.flinkcdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.NamedRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One scope of a {@link CdcJob}: its database and tables, and the file that its changes go to. */
final class CdcStream {
    /** Only rows outside every filter hold it. */
    static final String SECRET = "secret";

    private static final ObjectMapper JSON = new ObjectMapper();

    record Change(String table, String kind, Map<String, String> key, Map<String, String> row, boolean placed) {}

    private String name;
    private final TestDatabase database;
    private final Path file;
    private final Map<String, String> filters = new LinkedHashMap<>();
    private final Map<String, String> printers = new HashMap<>();
    private String mistake = "";
    private String url;

    private CdcStream(String name, TestDatabase database, Path folder) throws IOException {
        this.name = name;
        this.database = database;
        this.url = database.url();
        this.file = Files.createTempFile(folder, name, ".jsonl");
    }

    static CdcStream onPostgres(PostgresServer server, Path folder) throws IOException {
        return new CdcStream("postgres", PostgresDatabase.source(server), folder);
    }

    static CdcStream onMysql(MysqlServer server, Path folder) throws IOException {
        return new CdcStream("mysql", MysqlDatabase.source(server), folder);
    }

    CdcStream table(String table, String where) {
        return table(table, where, "*");
    }

    /** The printers are a select list that gives each column as the text that the stream must have. */
    CdcStream table(String table, String where, String columnPrinters) {
        filters.put(table, where);
        printers.put(table, columnPrinters);
        return this;
    }

    /** One that {@code ChangesToFile} knows how to make, or a Debezium property and its value. */
    CdcStream builtWith(String newMistake) {
        mistake = newMistake;
        return this;
    }

    /** Another way to the same database. */
    CdcStream through(String newUrl) {
        url = newUrl;
        return this;
    }

    /** As if Penstock had no engine for this Postgres. */
    CdcStream overJdbc() {
        name = "jdbc";
        Map<String, String> unqualified = new LinkedHashMap<>(filters);
        filters.clear();
        unqualified.forEach((table, where) -> table("public." + table, where, printers.get(table)));
        return this;
    }

    CdcStream execute(String... statements) {
        Arrays.stream(statements).forEach(database::execute);
        return this;
    }

    /** Whose connector reads it. */
    String engine() {
        return database.url().startsWith("postgres") ? "postgres" : "mysql";
    }

    TestDatabase database() {
        return database;
    }

    Map<String, Object> description() {
        return Map.of("name", name, "url", url, "file", file.toString(), "tables", filters, "mistake", mistake);
    }

    List<Change> changes(String table) throws IOException {
        String text = new String(Files.readAllBytes(file), UTF_8);
        return JSON
                .readerFor(Change.class)
                .<Change>readValues(text.substring(0, text.lastIndexOf('\n') + 1))
                .readAll()
                .stream()
                .filter(change -> change.table().replace("public.", "").equals(table.replace("public.", "")))
                .toList();
    }

    void assertEqualToSource() throws IOException {
        for (Map.Entry<String, String> table : filters.entrySet()) {
            Map<Map<String, String>, Map<String, String>> held = new HashMap<>();
            for (Change change : changes(table.getKey())) {
                held.compute(change.key(), (key, old) -> change.kind().equals("OUT") ? null : change.row());
                assertThat(change.row().containsValue(SECRET))
                        .as("%s leaked", change.key())
                        .isFalse();
            }
            Set<Map<String, String>> missing = new HashSet<>(NamedRows.of(
                    database,
                    "SELECT %s FROM %s WHERE %s"
                            .formatted(printers.get(table.getKey()), table.getKey(), table.getValue())));
            List<Map<String, String>> extra =
                    held.values().stream().filter(row -> !missing.remove(row)).toList();
            assertThat(extra.stream().limit(3).toList())
                    .as("%s rows of %s that differ from the source's, or are missing", name, table.getKey())
                    .isEqualTo(missing.stream().limit(3).toList());
        }
    }
}
