package io.penstock.sources.engine.common;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.common.SnapshotSource.View;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads rows back. One snapshot serves every transaction that it sees, so that the horizon moves as seldom as it can. */
public final class SnapshotLookup implements RowLookup {
    /** The transaction of a row that a query has seen, for which every snapshot will do. */
    public static final Transaction NO_TRANSACTION = new Transaction(new byte[0], 0, 0, 0);

    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);
    private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_ANSWER_BYTES = HeapShare.READ_BACK.bytes();
    private static final long MAX_KEY_BYTES = 256L << 10;
    private static final int MAX_KEYS = 2048;

    /** The first query of a table asks for few keys, since its rows may be huge. Each later one asks for this many times more. */
    private static final int GROWTH = 16;

    private final SnapshotSource source;
    private final Map<Long, Integer> keysPerQuery = new HashMap<>();
    private @Nullable View view;

    // This is the last list that the view is known to see. Many reads in a row come with the same one.
    private List<Transaction> seen = List.of();
    private long openedNanos;
    private long lastReadNanos;

    /** Takes the source over. */
    public SnapshotLookup(SnapshotSource source) {
        this.source = source;
    }

    @Override
    public Map<RowKey, Result> read(TablePlan table, List<RowKey> keys, List<Transaction> after) {
        if (isTooOld()) {
            release();
        }
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        do {
            View current = viewThatSees(after);
            Map<RowKey, Result> results = current == null ? Map.of() : attempt(current, table, firstOf(table, keys));
            if (!results.isEmpty()) {
                lastReadNanos = System.nanoTime();
                return results;
            }
            release();
        } while (deadline.pause());
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot read %s of %s back: its transaction is in the log but still not visible. Check the source's synchronous standbys."
                        .formatted(RowNames.of(table, keys.get(0)), table.name()));
    }

    @Override
    public void tidy() {
        if (isTooOld() || System.nanoTime() - lastReadNanos > MAX_IDLE_NANOS) {
            release();
        }
    }

    @Override
    public void close() {
        source.close();
    }

    private boolean isTooOld() {
        return view != null && System.nanoTime() - openedNanos > view.lifetime().toNanos();
    }

    /** Only a query for one named key shows whether a row has it in another spelling. */
    private List<RowKey> firstOf(TablePlan table, List<RowKey> keys) {
        boolean singly = table.tracking() == Tracking.NAMED_KEY && !table.comparesKeysByBytes();
        int most = singly ? 1 : Math.min(keys.size(), keysPerQuery.getOrDefault(table.id(), GROWTH));
        int count = 0;
        for (long bytes = 0; count < most && bytes < MAX_KEY_BYTES; count++) {
            bytes += keys.get(count).sizeBytes();
        }
        return keys.subList(0, count);
    }

    /** The result is empty if the query must be tried again in a new snapshot. */
    private Map<RowKey, Result> attempt(View current, TablePlan table, List<RowKey> keys) {
        try {
            return find(current, table, keys);
        } catch (RowSearch.Stale e) {
            return Map.of();
        } catch (PenstockException e) {
            // A row that is too large has cost the connection.
            if (keys.size() == 1
                    || e.code().retryable()
                    || e.outdated() != null
                    || e.code() == ErrorCode.ROW_TOO_LARGE) {
                throw e;
            }
            // The row that is to blame may never be needed. If it is, a query for it alone names it.
            keysPerQuery.put(table.id(), 1);
            return Map.of();
        }
    }

    private Map<RowKey, Result> find(View current, TablePlan table, List<RowKey> keys) {
        Answer answer = new Answer(table, keys);
        long count = current.readBack(table, keys.stream().map(RowKey::values).toList(), keys.size() + 1L, answer::add);
        if (keys.size() > 1 && count > keys.size()) {
            // Some key has several rows, which may have crowded out those of others.
            keysPerQuery.put(table.id(), 1);
            return Map.of();
        }
        long fit = MAX_ANSWER_BYTES * Math.max(1, count) / Math.max(1, answer.bytes);
        long grown = Math.max(keysPerQuery.getOrDefault(table.id(), GROWTH), (long) GROWTH * keys.size());
        keysPerQuery.put(table.id(), (int) Math.max(1, Math.min(Math.min(fit, grown), MAX_KEYS)));
        return answer.results(current.horizon().text());
    }

    /** Returns null if even a new snapshot does not see the transactions, since a commit is streamed before it is visible. */
    @SuppressWarnings("ReferenceEquality")
    private @Nullable View viewThatSees(List<Transaction> transactions) {
        if (view != null && (transactions == seen || sees(view, transactions))) {
            seen = transactions;
            return view;
        }
        seen = List.of();
        view = null;
        View fresh = source.begin();
        view = fresh;
        openedNanos = System.nanoTime();
        return sees(fresh, transactions) ? fresh : null;
    }

    private static boolean sees(View view, List<Transaction> transactions) {
        // Each transaction is asked about, since a source can learn from the question.
        return transactions.stream()
                        .filter(each -> each.mark().length > 0 && !view.sees(each))
                        .count()
                == 0;
    }

    private void release() {
        View open = view;
        view = null;
        if (open != null) {
            open.close();
        }
    }

    /** The rows of one query. Those that come once it is full are dropped, but for the first key's. */
    private static final class Answer {
        private final TablePlan table;
        private final List<RowKey> keys;
        private final Map<RowKey, List<Row>> rows = new HashMap<>();
        private final Set<RowKey> dropped = new HashSet<>();
        private long bytes;

        Answer(TablePlan table, List<RowKey> keys) {
            this.table = table;
            this.keys = keys;
        }

        void add(Row row) {
            SearchSql.requireAsPlanned(table, row);
            RowKey key = keys.size() == 1 ? keys.get(0) : table.keyOfOutputRow(row);
            bytes += row.heapBytes();
            if (bytes <= MAX_ANSWER_BYTES || key.equals(keys.get(0))) {
                rows.computeIfAbsent(key, first -> new ArrayList<>(1)).add(row);
            } else {
                dropped.add(key);
            }
        }

        Map<RowKey, Result> results(String horizon) {
            return keys.stream()
                    .filter(key -> !dropped.contains(key))
                    .collect(Collectors.toMap(
                            key -> key,
                            key -> new Result(NamedKey.rowOf(table, key, rows.getOrDefault(key, List.of())), horizon)));
        }
    }
}
