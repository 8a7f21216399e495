package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.Fixtures.ABSENT;
import static io.penstock.backup.parquet.Fixtures.BIGINT;
import static io.penstock.backup.parquet.Fixtures.TEXT;
import static io.penstock.backup.parquet.Fixtures.changesFile;
import static io.penstock.backup.parquet.Fixtures.column;
import static io.penstock.backup.parquet.Fixtures.commitsFile;
import static io.penstock.backup.parquet.Fixtures.decimal;
import static io.penstock.backup.parquet.Fixtures.row;
import static io.penstock.backup.parquet.Fixtures.rowsFile;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DuckDbTest {
    private static final List<Column> ORDERS =
            List.of(column("id", BIGINT), column("total", decimal(12, 2)), column("note", TEXT));

    private static DuckDb duckDb;

    @BeforeAll
    static void start(@TempDir Path directory) throws SQLException {
        duckDb = new DuckDb(directory);
    }

    @AfterAll
    static void stop() throws SQLException {
        duckDb.close();
    }

    @ParameterizedTest
    @MethodSource("io.penstock.backup.parquet.EdgeValues#all")
    void seesTypedValuesAndEscapes(EdgeValues values) throws Exception {
        byte[] file = values.file();

        assertThat(duckDb.query(file, "SELECT DISTINCT typeof(v) FROM file")).containsExactly(values.duckDbType());
        assertThat(duckDb.query(file, "SELECT v, _penstock_text['v'] FROM file"))
                .isEqualTo(values.seen());
    }

    @Test
    void readsChanges() throws Exception {
        byte[] file = changesFile(
                ORDERS,
                List.of(
                        new StoredChange(1, 1, Operation.INSERT, row("7", "NaN", "")),
                        new StoredChange(2, 1, Operation.UPDATE, row("7", ABSENT, ABSENT)),
                        new StoredChange(4, 2, Operation.DELETE, row("7", ABSENT, ABSENT)),
                        new StoredChange(5, 2, Operation.DELETE, row("8", null, null)),
                        new StoredChange(6, 3, Operation.TRUNCATE, row(ABSENT, ABSENT, ABSENT))));

        assertThat(duckDb.query(file, """
                SELECT _penstock_ordinal, _penstock_commit, _penstock_operation, id, total, note,
                       _penstock_absent, _penstock_text
                FROM file"""))
                .containsExactly(
                        "1|1|insert|7|null||null|{total=NaN}",
                        "2|1|update|7|null|null|[total, note]|null",
                        "4|2|delete|7|null|null|null|null",
                        "5|2|delete|8|null|null|[]|null",
                        "6|3|truncate|null|null|null|null|null");
    }

    @Test
    void runsTheDocumentedExample() throws Exception {
        String page = Files.readString(Path.of(System.getProperty("penstock.home"), "docs", "backup-files.md"));
        String example = page.substring(page.indexOf("SELECT"), page.indexOf(';'))
                .replace("read_parquet('changes.parquet')", "file");
        byte[] file = changesFile(
                ORDERS,
                List.of(
                        new StoredChange(1, 1, Operation.INSERT, row("7", "1.50", "")),
                        new StoredChange(2, 1, Operation.UPDATE, row("7", "NaN", ""))));

        assertThat(duckDb.query(file, example)).containsExactly("insert|7|1.50", "update|7|NaN");
    }

    @Test
    void readsCommits() throws Exception {
        byte[] file = commitsFile(List.of(new StoredCommit(1, "0/16B3748", 1500, 0, 2, false, true)));

        assertThat(duckDb.query(
                        file, "SELECT number, position, committed_at, changes, log_events, live, read_back FROM file"))
                .containsExactly("1|0/16B3748|1970-01-01 00:00:01.5+00|0|2|false|true");
    }

    @Test
    void readsAFileOfNoRows() throws Exception {
        assertThat(duckDb.query(rowsFile(ORDERS, List.of()), "SELECT count(id) FROM file"))
                .containsExactly("0");
    }

    @Test
    void readsAcrossPages() throws Exception {
        List<Column> columns = List.of(
                column("id", BIGINT),
                column("even", PortableType.of(Family.BOOLEAN)),
                column("day", PortableType.of(Family.DATE)));
        List<Row> rows = IntStream.range(0, 50_000)
                .mapToObj(id -> row(
                        Integer.toString(id),
                        id % 5 == 0 ? null : id % 2 == 0 ? "t" : "f",
                        id % 3 == 0 ? "day " + id : null))
                .toList();

        assertThat(duckDb.query(rowsFile(columns, rows), """
                SELECT count(*) FILTER (even = (id % 2 = 0)), count(*) FILTER (_penstock_text['day'] = 'day ' || id)
                FROM file""")).containsExactly("40000|16667");
    }

    /** The second column outgrows its dictionary after some pages, and the third never has one. */
    @Test
    void readsDictionariesAndSkipsByBounds() throws Exception {
        List<Column> columns =
                List.of(column("status", TEXT), column("growing", TEXT), column("unique", TEXT), column("id", BIGINT));
        List<Row> rows = IntStream.range(0, 50_000)
                .mapToObj(id -> row(
                        id % 7 == 0 ? null : List.of("new", "", "été").get(id % 3),
                        "g" + (id < 30_000 ? id % 5 : id),
                        "u" + id,
                        Integer.toString(id - 9)))
                .toList();
        byte[] file = rowsFile(columns, rows);

        assertThat(Fixtures.all(ParquetFile.open(file).readRows(Fixtures.names(columns))))
                .isEqualTo(rows);
        assertThat(duckDb.query(
                        file,
                        "SELECT count(*) FILTER (status = 'été'), count(DISTINCT growing), count(status) FROM file"))
                .containsExactly("14285|20005|42857");
        assertThat(duckDb.query(file, "SELECT count(*) FROM file WHERE status >= 'é' AND id < 0"))
                .containsExactly("3");
        assertThat(duckDb.query(file, """
                SELECT path_in_schema, encodings LIKE '%DICTIONARY%', stats_min_value, stats_max_value, stats_null_count
                FROM footer WHERE column_id < 4 ORDER BY column_id"""))
                .containsExactly(
                        "status|true||été|7143",
                        "growing|true|g0|g49999|0",
                        "unique|false|u0|u9999|0",
                        "id|false|-9|49990|0");
    }

    @Test
    void aLocalTimeHasTheAnnotationThatOlderReadersKnow() throws Exception {
        List<Column> columns = List.of(
                column("at", PortableType.of(Family.TIMESTAMP, 6)),
                column("opens", PortableType.of(Family.TIME_OF_DAY, 6)));

        assertThat(duckDb.query(
                        rowsFile(columns, List.of()),
                        "SELECT converted_type FROM layout WHERE name IN ('at', 'opens')"))
                .containsExactly("TIMESTAMP_MICROS", "TIME_MICROS");
    }

    @Test
    void tellsOurColumnsFromTheTables() throws Exception {
        List<Column> columns = List.of(
                column("_PENSTOCK_text", BIGINT), column("__penstock_ordinal", TEXT), column("a.\"b\" 🌊", BIGINT));
        byte[] file = changesFile(columns, List.of(new StoredChange(9, 1, Operation.INSERT, row("1", "mine", "x"))));

        assertThat(duckDb.query(file, """
                SELECT _PENSTOCK_text, __penstock_ordinal, "a.""b"" 🌊", ___penstock_ordinal,
                       ___penstock_text['a."b" 🌊']
                FROM file""")).containsExactly("1|mine|null|9|x");
    }
}
