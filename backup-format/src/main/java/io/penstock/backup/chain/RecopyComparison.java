package io.penstock.backup.chain;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.codec.Digest;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares a window that empties tables and fills them again with the rows that they had before it. Only a key's first change is compared: from there on, the
 * key has the same row with the truncate and without it.
 */
public final class RecopyComparison implements AutoCloseable {
    /** Each change takes two bits of the heap. */
    public static final long MAX_CHANGES = 1L << 27;

    private static final long MAX_HEAP_BYTES = HeapShare.COMPARISON.bytes();
    private static final int DIGEST = 0;
    private static final int ORDINAL = 1;

    private final Backup backup;
    private final Link window;
    private final Map<Long, Table> tables = new HashMap<>();
    private final BitSet repeats = new BitSet();
    private final BitSet replaces = new BitSet();
    private final MessageDigest sha256 = Digest.newSha256();
    private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);

    private static final class Table {
        private final TablePlan plan;
        private final boolean linked;
        private final SpillQueue gone;
        private long goneRows;
        private long repeatedRows;
        private long truncates;

        Table(TablePlan plan, boolean linked, Path spillDirectory) {
            this.plan = plan;
            this.linked = linked;
            this.gone = new SpillQueue(spillDirectory, 0);
        }

        boolean gains() {
            return truncates == 1 && goneRows <= repeatedRows;
        }
    }

    private RecopyComparison(Backup backup, Link window) {
        this.backup = backup;
        this.window = window;
    }

    /** The tables come by label. Each has a key, the same columns as in the parent, and a truncate as its first change in the window. */
    public static RecopyComparison of(
            Backup backup, Link parent, Link window, Set<String> labels, Path spillDirectory) {
        RecopyComparison comparison = new RecopyComparison(backup, window);
        ScopeDefinition definition = ScopeDefinition.parse(window.manifest().definition());
        for (String label : labels) {
            TablePlan plan = window.manifest().table(label).orElseThrow().plan();
            comparison.tables.put(
                    plan.id(),
                    new Table(plan, definition.recordOf(label).orElseThrow().isLinked(), spillDirectory));
        }
        try {
            comparison.compareWith(parent, spillDirectory);
            return comparison;
        } catch (RuntimeException e) {
            comparison.close();
            throw e;
        }
    }

    /** Returns whether the table's difference is smaller than its copy. The other methods hold only for such a table. */
    public boolean gains(long table) {
        Table compared = tables.get(table);
        return compared != null && compared.gains();
    }

    /** Returns whether the change is a row of the copy that the table had already. */
    public boolean repeats(StoredChange change) {
        return repeats.get(Math.toIntExact(change.ordinal()));
    }

    /** Returns whether the change is a whole row that takes the place of one from before the window. */
    public boolean replaces(StoredChange change) {
        return replaces.get(Math.toIntExact(change.ordinal()));
    }

    /** Gives the keys of the old rows that nothing but the truncate removes. It can be called only once. */
    public void forEachGone(long table, Consumer<RowKey> keys) {
        SpillQueue gone = requireNonNull(tables.get(table)).gone;
        while (gone.poll() instanceof Element.Write next) {
            keys.accept(next.key());
        }
    }

    @Override
    public void close() {
        tables.values().forEach(table -> table.gone.close());
    }

    private void compareWith(Link parent, Path spillDirectory) {
        if (tables.isEmpty()) {
            return;
        }
        Link base = Chain.of(backup)
                .baseUpTo(parent.window())
                .orElseThrow(() -> new Damage(parent.key(), "has been pruned"));
        try (Fold old = new Fold(spillDirectory, MAX_HEAP_BYTES)) {
            RowsAtCommit.forEachAt(
                    new Windows(backup, base, base.window() == parent.window() ? base : parent),
                    Long.MAX_VALUE,
                    tables.values().stream().map(table -> table.plan).toList(),
                    spillDirectory,
                    (key, row) -> old.add(key, new Row(new byte[][] {digestOf(row)})));
            old.pairWith(this::summarize, this::compare);
        }
    }

    /** Gives each change as a digest and an ordinal. The digest is absent for a partial update, and NULL for a change that must be kept. */
    private void summarize(BiConsumer<RowKey, Row> summaries) {
        Map<String, Table> byLabel = tables.values().stream()
                .collect(Collectors.toMap(table -> table.plan.name().toString(), table -> table));
        new Windows(backup, window, window)
                .forEachChange(
                        label -> Optional.ofNullable(byLabel.get(label))
                                .map(table -> table.plan.output().columnNames())
                                .orElse(List.of()),
                        (commit, label, change) -> {
                            Table table = byLabel.get(label);
                            if (table != null && change.operation() == Operation.TRUNCATE) {
                                table.truncates++;
                            } else if (table != null) {
                                summaries.accept(table.plan.keyOfOutputRow(change.row()), new Row(new byte[][] {
                                    digestOf(table, commit, change), Row.cellOf(Long.toString(change.ordinal()))
                                }));
                            }
                        });
    }

    private void compare(RowKey key, Row old, @Nullable Row first) {
        Table table = requireNonNull(tables.get(key.table()));
        // After the truncate, a partial update finds no row.
        if (first == null || first.isAbsent(DIGEST)) {
            table.gone.add(new Element.Write(0, key, Move.OUT, null, null));
            table.goneRows++;
        } else if (Arrays.equals(old.cell(DIGEST), first.cell(DIGEST))) {
            repeats.set(Integer.parseInt(first.text(ORDINAL)));
            table.repeatedRows++;
        } else {
            replaces.set(Integer.parseInt(first.text(ORDINAL)));
        }
    }

    private byte[] digestOf(Table table, StoredCommit commit, StoredChange change) {
        if (change.operation() == Operation.DELETE) {
            return Row.NULL;
        } else if (change.row().isPartial()) {
            return Row.ABSENT;
        }
        // The chain stands in for log that the source has discarded, so it keeps the log's own changes. Linked tables
        // are then copied instead.
        return table.linked || commit.logEvents() == 0 ? digestOf(change.row()) : Row.NULL;
    }

    /** The row must be whole. Each cell follows its length, so no two rows give the same bytes. */
    private byte[] digestOf(Row row) {
        for (int place = 0; place < row.size(); place++) {
            sha256.update(length.putInt(0, row.isNull(place) ? -1 : row.cell(place).length)
                    .array());
            sha256.update(row.cell(place));
        }
        return sha256.digest();
    }
}
