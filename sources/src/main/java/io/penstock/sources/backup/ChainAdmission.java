package io.penstock.sources.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Contents;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.Windows;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.Position;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives the awaited tables' rows exactly as of the commit that the log has reached, so there is nothing to catch up on. */
final class ChainAdmission implements Admission {
    private final BackupAccess access;
    private final ChainPosition base;
    private final ChainPosition earliest;
    private final Path spillDirectory;
    private Position horizon;

    ChainAdmission(BackupAccess access, ChainPosition base, ChainPosition earliest, Path spillDirectory) {
        this.access = access;
        this.base = base;
        this.earliest = earliest;
        this.spillDirectory = spillDirectory;
        this.horizon = earliest;
    }

    @Override
    public Position earliest() {
        return earliest;
    }

    /** One pass over the chain serves all of the tables. */
    @Override
    public ChunkReader openReader(Position reached, List<TablePlan> tables) {
        ChainPosition at = (ChainPosition) reached;
        horizon = at;
        Rows rows = new Rows();
        try (Backup backup = access.open()) {
            try {
                Link first = base.findIn(backup);
                Link last = at.window() == first.window() ? first : backup.window(at.window());
                tables.forEach(table -> requireAsPlanned(table, last.manifest()));
                Contents.forEachAt(new Windows(backup, first, last), at.commit(), tables, spillDirectory, rows::add);
                return rows;
            } catch (Damage damage) {
                throw damage.refusal(backup.location(), "It passed the guard a moment ago.");
            }
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    @Override
    public Position horizon() {
        return horizon;
    }

    @Override
    public String join(String notes, List<TablePlan> tables) {
        return notes;
    }

    private static void requireAsPlanned(TablePlan table, Manifest window) {
        String label = table.name().toString();
        if (!Objects.equals(window.copies().get(label), table.copy())
                || window.table(label).orElseThrow().columns().size()
                        > table.source().columns().size()) {
            throw ScopeDefinition.schemaChanged(label, "the pipeline has changed it again");
        }
    }

    /** Each table is one chunk, which waits on disk. */
    private final class Rows implements ChunkReader {
        private final Map<Long, SpillQueue> byTable = new HashMap<>();

        void add(RowKey key, Row row) {
            queueOf(key.table()).add(new Element.Copied(key, 0, row));
        }

        @Override
        public @Nullable Row nextBound(TablePlan table, @Nullable Row after, long maxRows) {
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

        @Override
        public void close() {
            byTable.values().forEach(SpillQueue::close);
        }

        private SpillQueue queueOf(long table) {
            return byTable.computeIfAbsent(table, first -> new SpillQueue(spillDirectory, 0));
        }
    }
}
