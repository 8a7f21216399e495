package io.penstock.sources.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.chain.Windows;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.TrailingChunkReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives tables' rows exactly as of one commit of a chain, so there is nothing to catch up on. Each table is one chunk, which waits on disk. */
final class ChainRows implements TrailingChunkReader {
    private final ChainPosition at;
    private final Path spillDirectory;
    private final Map<Long, SpillQueue> byTable = new HashMap<>();

    private ChainRows(ChainPosition at, Path spillDirectory) {
        this.at = at;
        this.spillDirectory = spillDirectory;
    }

    /**
     * One pass over the chain serves all of the tables.
     *
     * @param base where that pass begins; null for the newest copy or compaction that it can
     */
    static ChainRows read(
            BackupAccess access,
            @Nullable ChainPosition base,
            ChainPosition at,
            List<TablePlan> tables,
            Path spillDirectory) {
        ChainRows rows = new ChainRows(at, spillDirectory);
        try (Backup backup = access.open()) {
            try {
                Link first = base != null
                        ? base.findIn(backup)
                        : Chain.of(backup)
                                .baseUpTo(at.commit() == ChainPosition.WHOLE ? at.window() : at.window() - 1)
                                .orElseThrow(() -> at.lost(backup, "the windows before it have been pruned"));
                Link last = at.window() == first.window() ? first : backup.window(at.window());
                tables.forEach(table -> requireAsPlanned(table, last.manifest()));
                RowsAtCommit.forEachAt(
                        new Windows(backup, first, last), at.commit(), tables, spillDirectory, rows::add);
                return rows;
            } catch (Damage damage) {
                throw damage.refusal(backup.location(), "It was intact a moment ago.");
            }
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    @Override
    public boolean sees(Position reached, List<Transaction> since) {
        return true;
    }

    @Override
    public Position horizon() {
        return at;
    }

    @Override
    public @Nullable Row nextBound(TablePlan table, String wanted, @Nullable Row after, long maxRows) {
        return null;
    }

    @Override
    public long count(TablePlan table, @Nullable Row after, @Nullable Row upTo) {
        throw new UnsupportedOperationException("A restore has no limit on its rows");
    }

    @Override
    public void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows) {
        SpillQueue queue = queueOf(table.id());
        for (Element next = queue.poll(); next != null; next = queue.poll()) {
            rows.accept(((Element.Copied) next).row());
        }
    }

    /** A window never changes, and its tables were checked before they were read. */
    @Override
    public void requireAsPlanned(TablePlan table) {}

    @Override
    public void close() {
        byTable.values().forEach(SpillQueue::close);
    }

    private static void requireAsPlanned(TablePlan table, Manifest window) {
        String label = window.table(table.id()).map(StoredTable::label).orElse("");
        if (!Objects.equals(window.copies().get(label), table.copy())
                || (table.copyOnly() && !window.hasWhole(label))
                || !TableRecord.of(window.table(label).orElseThrow().plan()).leadsTo(TableRecord.of(table))) {
            throw ScopeDefinition.schemaChanged(table.name(), "the pipeline has changed it again");
        }
    }

    private void add(RowKey key, Row row) {
        queueOf(key.table()).add(new Element.Copied(key, 0, row));
    }

    private SpillQueue queueOf(long table) {
        return byTable.computeIfAbsent(table, first -> new SpillQueue(spillDirectory, 0));
    }
}
