package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random filters, changes and restarts. The seed fixes all of them, though not where in the stream each restart falls. */
public abstract class PropertySuite {
    private static final int TABLES = 24;
    private static final int ROUNDS = 6;
    private static final int TRANSACTIONS_PER_ROUND = 400;

    protected abstract Engine engine();

    @Test
    void theTargetEqualsTheSourcesOwnWhere() {
        run(1);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("manySeeds")
    void theSameForManySeeds(long seed) {
        run(seed);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("someSeeds")
    void theSameThroughRandomDdlAndEdits(long seed) {
        RandomRevisions.run(engine(), seed);
    }

    static LongStream someSeeds() {
        return LongStream.range(200, 200 + Long.getLong("penstock.seeds", 5));
    }

    static LongStream manySeeds() {
        return LongStream.range(100, 100 + Long.getLong("penstock.seeds", 20));
    }

    private void run(long seed) {
        run(engine(), seed);
    }

    /** One seed by itself, for a short pass. */
    public static void run(Engine engine, long seed) {
        Random random = new Random(seed);
        RandomWork work = new RandomWork(random, engine);
        TestDatabase source = engine.newSource();
        TestDatabase target = engine.newTarget();
        try (Sync sync = new Sync(source, target).overTls()) {
            List<String> tables =
                    IntStream.range(0, TABLES).mapToObj(index -> "t" + index).toList();
            Map<String, String> filters = new HashMap<>();
            for (String table : tables) {
                work.create(table, source, target);
                filters.put(table, random.nextInt(8) == 0 ? null : work.filter(3));
                sync.table(table, filters.get(table));
            }
            work.write(tables, TRANSACTIONS_PER_ROUND, source);
            sync.flink(
                    "execution.checkpointing.interval",
                    List.of("50 ms", "300 ms", "1000 h").get((int) (seed % 3)));
            sync.backupEvery(500).parallelism(1 + random.nextInt(3)).start();

            for (int round = 0; round < ROUNDS; round++) {
                work.write(tables, TRANSACTIONS_PER_ROUND, source);
                if (random.nextBoolean()) {
                    sync.catchUp();
                    assertEqual(sync, filters, seed);
                    work.write(tables, TRANSACTIONS_PER_ROUND / 4, source);
                } else {
                    sync.awaitProgress("the job has started", progress -> true);
                }
                (random.nextInt(4) == 0 ? sync.stop() : sync.crash()).parallelism(1 + random.nextInt(3));
                work.write(tables, TRANSACTIONS_PER_ROUND / 4, source);
                // Once in each run the state and the target are made anew from the backup, which rests on all before
                // it.
                if (round == ROUNDS - 2 && Files.exists(Path.of(sync.backupPath(), "manifests"))) {
                    sync.startFromBackup(true).catchUp();
                } else {
                    sync.start();
                }
            }
            sync.catchUp();
            assertEqual(sync, filters, seed);
            assertThat(sync.progress().movedOut())
                    .as("rows that left their scope")
                    .isPositive();
            TestDatabase restored = engine.newTarget();
            new Restore(sync.stop().backupPath(), restored).run();
            sync.assertEqualsSource(restored);
            restored.release();
        } finally {
            source.release();
            target.release();
        }
    }

    private static void assertEqual(Sync sync, Map<String, String> filters, long seed) {
        filters.forEach((table, where) -> assertThat(sync.difference(table, "*"))
                .as("seed %d, %s where %s", seed, table, where)
                .isEmpty());
    }
}
