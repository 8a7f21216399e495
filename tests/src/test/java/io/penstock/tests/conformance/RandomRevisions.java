package io.penstock.tests.conformance;

import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The property test's work, with random DDL among its transactions and random edits at its restarts. */
final class RandomRevisions {
    private static final int TABLES = 8;
    private static final int ROUNDS = 6;

    private final Engine engine;
    private final Random random;
    private final RandomWork work;
    private final RandomStructure structure;
    private final TestDatabase source;
    private final Sync sync;
    private final List<String> tables =
            IntStream.range(0, TABLES).mapToObj(index -> "t" + index).toList();
    /** By table, the columns that DDL has added. */
    private final Map<String, List<String>> added = new HashMap<>();

    private int names;

    private RandomRevisions(Engine engine, long seed, TestDatabase source, Sync sync) {
        this.engine = engine;
        this.random = new Random(seed);
        this.work = new RandomWork(random, engine);
        this.structure = new RandomStructure(random, source);
        this.source = source;
        this.sync = sync;
    }

    static void run(Engine engine, long seed) {
        List<TestDatabase> databases = List.of(engine.newSource(), engine.newTarget(), engine.newTarget());
        try (Sync sync = new Sync(databases.get(0), databases.get(1))) {
            sync.flink(
                    "execution.checkpointing.interval",
                    List.of("50 ms", "300 ms", "1000 h").get((int) (seed % 3)));
            new RandomRevisions(engine, seed, databases.get(0), sync).run(databases.get(1), databases.get(2));
        } finally {
            databases.forEach(TestDatabase::release);
        }
    }

    private void run(TestDatabase target, TestDatabase restored) {
        for (String table : tables) {
            work.create(table, source, target);
            added.put(table, new ArrayList<>());
            sync.table(table, work.filter(2));
        }
        sync.wholeTable(RandomStructure.PARENT)
                .onTarget("on-drop", "drop")
                .onTarget("create", "full")
                .backupEvery(500)
                .parallelism(1 + random.nextInt(2))
                .start()
                .catchUp();

        for (int round = 0; round < ROUNDS; round++) {
            writeAndAlter(3);
            if (random.nextBoolean()) {
                awaitEqual(target);
            } else {
                sync.awaitProgress("the job has started", progress -> true);
            }
            (random.nextInt(4) == 0 ? sync.stop() : sync.crash()).parallelism(1 + random.nextInt(2));
            writeAndAlter(1);
            edit();
            edit();
            sync.start();
        }
        awaitEqual(target);
        Backups.succeed("verify", sync.stop().backupPath());
        new Restore(sync.backupPath(), restored).run();
        TableContents.assertHeldBy(restored, sync.contents());
    }

    /** Postgres's DDL is noticed a moment after the log has passed it. */
    private void awaitEqual(TestDatabase target) {
        Wait.patiently("the target equals the source").untilAsserted(() -> {
            Map<String, TableContents> contents = sync.catchUp().contents();
            TableContents.assertHeldBy(target, contents);
            structure.assertSame(target, contents.keySet());
        });
    }

    private void edit() {
        String table = tables.get(random.nextInt(TABLES));
        if (random.nextInt(4) == 0 && !table.equals(tables.get(0))) {
            sync.without(table);
        } else {
            sync.table(table, random.nextInt(6) == 0 ? null : work.filter(2));
        }
    }

    private void writeAndAlter(int times) {
        for (int done = 0; done < times; done++) {
            work.write(tables, 40, source);
            String table = tables.get(random.nextInt(TABLES));
            source.execute(ddl(table, added.get(table)).replace("$t", table));
            // A few tables get most of it, so that what they gain is lost again.
            for (int change = 0; change < 4; change++) {
                structure.alter(change == 0 ? table : tables.get(random.nextInt(2)));
            }
            work.write(tables, 40, source);
        }
    }

    private String ddl(String table, List<String> columns) {
        String name = "c" + ++names;
        int kind = random.nextInt(columns.isEmpty() ? 4 : 8);
        if (kind == 0) {
            return random.nextBoolean()
                    ? "TRUNCATE TABLE $t"
                    : engine.retype(table, "n", random.nextBoolean() ? "bigint" : "decimal(9, 0)");
        } else if (kind < 4) {
            columns.add(name);
            return "ALTER TABLE $t ADD %1$s integer%2$s; UPDATE $t SET %1$s = id WHERE id < 4"
                    .formatted(name, kind == 1 ? "" : " DEFAULT " + names);
        }
        String old = columns.remove(random.nextInt(columns.size()));
        if (kind < 6) {
            return "ALTER TABLE $t DROP " + old;
        }
        columns.add(kind == 6 ? name : old);
        return kind == 6
                ? "ALTER TABLE $t RENAME COLUMN %s TO %s".formatted(old, name)
                : engine.retype(table, old, "decimal(12, 1)");
    }
}
