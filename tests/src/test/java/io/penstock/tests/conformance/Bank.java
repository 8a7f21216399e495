package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.model.time.Deadline;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Money that moves between accounts and a ledger, so that their sum is zero at every commit. Guests move into the filter
 * empty-handed, are paid, and give it back as they leave; so a guest that is read back from a later moment unbalances the books. */
public final class Bank implements AutoCloseable {
    private static final int ACCOUNTS = 20;
    private static final int GUESTS = 5;
    private static final Duration PACE = Duration.ofMillis(3);

    private final TestDatabase source;
    private final Random random;
    // By id, what each guest in the filter has.
    private final Map<Integer, Integer> guests = new HashMap<>();
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final CompletableFuture<Void> load;
    private volatile boolean admitsGuests;

    /** On Vitess the two tables of the books are on one shard, and the one between them on the other. */
    public Bank(Engine engine, TestDatabase source, Sync sync, long seed) {
        this.source = source;
        this.random = new Random(seed);
        source.execute("CREATE TABLE accounts (id integer PRIMARY KEY, r varchar(8), amount integer, big text)");
        source.execute("CREATE TABLE visits (id integer PRIMARY KEY)");
        source.execute("CREATE TABLE ledger (id integer PRIMARY KEY, amount integer)");
        source.execute(engine.omitWhenUnchanged("accounts", "big"));
        source.execute("INSERT INTO accounts SELECT n, CASE WHEN n <= %d THEN 'EU' ELSE 'US' END, 0, %s FROM %s"
                .formatted(ACCOUNTS, engine.largeText("a"), engine.series(ACCOUNTS + GUESTS)));
        sync.table("accounts", "r = 'EU'")
                .wholeTable("visits")
                .wholeTable("ledger")
                .file();
        this.load = CompletableFuture.runAsync(this::work, work -> new Thread(work, "bank").start());
    }

    /** Each one that enters is read back, so a job that is behind is then not live until it has caught up. */
    public void admitGuests(boolean admits) {
        admitsGuests = admits;
    }

    /** Stops the load. */
    @Override
    public void close() {
        open.set(false);
        load.join();
    }

    /** Replays the chain with DuckDB, and returns how many restore points it has. */
    public static long assertBalancedAtEveryRestorePoint(Object backup) {
        Map<String, Long> amounts = new HashMap<>();
        long points = 0;
        try (DuckDb duck = new DuckDb(backup)) {
            for (long window = 0, newest = Backups.newestWindow(backup); window <= newest; window++) {
                JsonNode manifest = Backups.manifest(backup, window);
                Deque<String[]> changes = new ArrayDeque<>();
                for (String table : List.of("accounts", "ledger")) {
                    duck.query("SELECT concat_ws(' ', id, amount) FROM $files", Backups.files(manifest, "rows", table))
                            .forEach(row -> assertThat(
                                            amounts.put(table + row.split(" ")[0], Long.valueOf(row.split(" ")[1])))
                                    .as("copied twice")
                                    .isNull());
                    duck.query(
                                    "SELECT concat_ws(' ', _penstock_ordinal, _penstock_commit, _penstock_operation, '%s' || id, amount) FROM $files"
                                            .formatted(table),
                                    Backups.files(manifest, "changes", table))
                            .forEach(change -> changes.add(change.split(" ")));
                }
                Deque<String[]> ordered = new ArrayDeque<>(changes.stream()
                        .sorted(Comparator.comparingLong(change -> Long.parseLong(change[0])))
                        .toList());
                for (String commit : duck.query(
                        "SELECT concat_ws(' ', number, live) FROM $files ORDER BY number",
                        Backups.files(manifest, "commits", ""))) {
                    while (!ordered.isEmpty() && ordered.peek()[1].equals(commit.split(" ")[0])) {
                        apply(ordered.poll(), amounts);
                    }
                    if (commit.endsWith("true")) {
                        assertThat(amounts.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum())
                                .as("window %d, commit %s", window, commit)
                                .isZero();
                        points++;
                    }
                }
            }
        }
        return points;
    }

    public static void assertBalanced(TestDatabase copy) {
        assertThat(
                        copy.number(
                                "SELECT (SELECT coalesce(sum(amount), 0) FROM accounts) + (SELECT coalesce(sum(amount), 0) FROM ledger)"))
                .isZero();
    }

    private static void apply(String[] change, Map<String, Long> amounts) {
        if (change[2].equals("delete")) {
            amounts.remove(change[3]);
        } else if (change.length > 4) {
            amounts.put(change[3], Long.valueOf(change[4]));
        }
    }

    private void visit(int guest, int gift) {
        String move =
                "UPDATE accounts SET amount = amount + %d WHERE id = 1; UPDATE accounts SET amount = %d, r = '%s' WHERE id = "
                        + guest;
        if (guests.containsKey(guest)) {
            source.execute(move.formatted(guests.remove(guest), 0, "US"));
        } else if (admitsGuests) {
            source.execute("UPDATE accounts SET r = 'EU' WHERE id = " + guest);
            source.execute(move.formatted(-gift, gift, "EU"));
            guests.put(guest, gift);
        }
    }

    private void work() {
        for (int id = 0; open.get(); id++) {
            int amount = random.nextInt(1000);
            int fee = random.nextInt(10);
            source.execute(
                    "UPDATE accounts SET amount = amount - %d WHERE id = %d; INSERT INTO ledger VALUES (%d, %d); UPDATE accounts SET amount = amount + %d WHERE id = %d"
                            .formatted(
                                    amount + fee,
                                    1 + random.nextInt(ACCOUNTS),
                                    id,
                                    fee,
                                    amount,
                                    1 + random.nextInt(ACCOUNTS)));
            if (random.nextInt(10) == 0) {
                source.execute("INSERT INTO visits VALUES (%d)".formatted(id));
                visit(ACCOUNTS + 1 + random.nextInt(GUESTS), 1 + amount);
            }
            Deadline.rest(PACE);
        }
    }
}
