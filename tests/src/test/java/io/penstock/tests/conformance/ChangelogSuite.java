package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.api.PenstockSource;
import io.penstock.tests.stream.Kept;
import io.penstock.tests.stream.KeptChanges;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink SQL and the DataStream API under random work, through a failure, a savepoint and a change of parallelism. */
public abstract class ChangelogSuite {
    private static final Map<String, String> FILTERS =
            Map.of("picked", "r = 'eu' OR n > 1", "wordy", "big LIKE 'a%'", "whole", "1 = 1", "plain", "1 = 1");
    private static final List<String> TABLES =
            FILTERS.keySet().stream().sorted().toList();
    private static final String ALL_COLUMNS = "id, u, n, amount, r, placed, big";

    private final String prefix = UUID.randomUUID().toString();
    private Engine engine;
    private TestDatabase source;
    private TestDatabase unused;
    private RandomWork work;
    private int rounds;

    @TempDir
    Path folder;

    protected abstract Engine engine();

    @BeforeEach
    void createTables() {
        engine = engine();
        source = engine.newSource();
        unused = engine.newTarget();
        work = new RandomWork(new Random(Long.getLong("penstock.seed", 8)), engine);
        for (String table : TABLES) {
            work.create(table, source, unused);
            source.execute(engine.rowImageSettings(table).get(0));
        }
        source.announceTables();
    }

    @AfterEach
    void release() {
        source.release();
        unused.release();
    }

    @Test
    void joinsAggregatesAndStreamsEqualTheSourcesOwn() throws Exception {
        write(60);
        String savepoint;
        try (UserJob job = define(Map.of("parallelism.default", "2")).start()) {
            write(40);
            awaitEqual(job);
            truncateAndRefill("whole");
            awaitEqual(job);
            Kept.doom(job.sinkId("stream"));
            write(60);
            awaitEqual(job);
            assertThat(Kept.isDoomed(job.sinkId("stream"))).isFalse();
            savepoint = job.stopWithSavepoint(folder);
        }
        write(40);
        try (UserJob job = define(Map.of(
                        "parallelism.default",
                        "3",
                        "execution.state-recovery.path",
                        savepoint,
                        "state.backend.type",
                        "rocksdb"))
                .start()) {
            awaitEqual(job);
            TABLES.forEach(this::truncateAndRefill);
            awaitEqual(job);
            write(60);
            awaitEqual(job);
        }
    }

    private UserJob define(Map<String, String> options) {
        UserJob job = new UserJob(prefix, options);
        String name = "c" + prefix.substring(0, 8);
        job.sql("CREATE CATALOG db WITH ('type' = 'penstock', 'name' = '%s', 'url' = %s)"
                .formatted(name, UserJob.literal(source.url())));
        String database = job.tables().getCatalog("db").orElseThrow().getDefaultDatabase();
        PenstockSource stream = PenstockSource.of(name, source.url());
        for (String table : TABLES) {
            String where = FILTERS.get(table).equals("1 = 1") ? null : FILTERS.get(table);
            job.sql("CREATE TEMPORARY VIEW %1$s AS SELECT * FROM db.`%2$s`.%1$s %3$s"
                    .formatted(
                            table,
                            database,
                            where == null ? "" : "/*+ OPTIONS('where' = %s) */".formatted(UserJob.literal(where))));
            stream.table(table, where);
        }
        KeptChanges.attach(stream.addTo(job.environment()), job.sinkId("stream"));
        return job.keep("rows_kept", "SELECT * FROM wordy")
                .keep("grouped", "SELECT n, count(*), sum(amount), max(id) FROM whole WHERE n IS NOT NULL GROUP BY n")
                .keep(
                        "joined",
                        "SELECT p.id, count(*), sum(w.amount) FROM picked p JOIN whole w ON p.n = w.n GROUP BY p.id")
                .keep("thinned", "SELECT id, n, r FROM plain WHERE n > 0");
    }

    /** A last row in each table shows that every earlier change has come through. */
    private void awaitEqual(UserJob job) {
        int id = 100 + rounds++;
        TABLES.forEach(table ->
                source.execute("INSERT INTO %1$s VALUES (%2$d, %2$d, 10, 1, 'eu', NULL, 'a')".formatted(table, id)));
        job.awaitRows(
                "stream",
                TABLES.stream()
                        .flatMap(table ->
                                ask("SELECT %s FROM %s WHERE %s".formatted(ALL_COLUMNS, table, FILTERS.get(table)))
                                        .stream()
                                        .map(row -> table + "|" + row))
                        .sorted()
                        .toList());
        job.awaitRows("rows_kept", ask("SELECT %s FROM wordy WHERE %s".formatted(ALL_COLUMNS, FILTERS.get("wordy"))));
        job.awaitRows(
                "grouped", ask("SELECT n, count(*), sum(amount), max(id) FROM whole WHERE n IS NOT NULL GROUP BY n"));
        job.awaitRows(
                "joined",
                ask(
                        "SELECT p.id, count(*), sum(w.amount) FROM picked p JOIN whole w ON p.n = w.n WHERE p.r = 'eu' OR p.n > 1 GROUP BY p.id"));
        job.awaitRows("thinned", ask("SELECT id, n, r FROM plain WHERE n > 0"));
    }

    /** Some of the keys come back at once, and must outlive the deletes. */
    private void truncateAndRefill(String table) {
        source.execute((engine.followsTruncate() ? "TRUNCATE TABLE " : "DELETE FROM ") + table);
        source.execute("INSERT INTO %s VALUES %s"
                .formatted(
                        table,
                        IntStream.range(0, 6)
                                .mapToObj(id -> "(%1$d, %1$d, 2, 1, 'eu', NULL, 'a')".formatted(id))
                                .collect(joining(", "))));
    }

    private void write(int transactions) {
        work.write(TABLES, transactions, source);
    }

    private List<String> ask(String query) {
        return UserJob.ask(source, query);
    }
}
