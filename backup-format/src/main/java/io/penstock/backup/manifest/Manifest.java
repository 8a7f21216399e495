package io.penstock.backup.manifest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.model.position.Capabilities;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.scope.TableState;
import io.penstock.model.table.Origins;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One window of a chain; or a compaction, which stands for a window and all before it.
 *
 * @param parent the hash of the window before; for a compaction, of the window that it stands for
 * @param signedBy the key's id
 * @param definition of the scope, as the source's plan gives it
 * @param tables as every row of the window has them
 */
public record Manifest(
        int format,
        Kind kind,
        long window,
        @JsonSetter(nulls = Nulls.SET) @Nullable String parent,
        @JsonSetter(nulls = Nulls.SET) @Nullable String signedBy,
        Origin origin,
        String start,
        End end,
        Times times,
        Totals totals,
        String definition,
        List<StoredTable> tables,
        List<SchemaRecord> schemas,
        List<FileEntry> files) {
    /** The format that is written. Each earlier format is read as this one without some of its fields. */
    public static final int FORMAT = 4;

    public enum Kind {
        /** The first window: the copy, and the log from where it began. */
        FULL,
        INCREMENTAL,
        COMPACTED
    }

    /**
     * What is the same all along a chain.
     *
     * @param lineage names the run of copy and log that the rows came from
     */
    public record Origin(String pipeline, String lineage, String engine, Capabilities capabilities)
            implements Serializable {}

    /**
     * Where the window ends, with all that it takes to go on from there.
     *
     * @param live whether the position has passed the horizon
     * @param notes the engine's own, for opening its log
     * @param chunks the number of the last chunk that was copied beside the log
     * @param release the number of the last release of linked tables
     * @param abridgedRelease that of the last one whose rows this window may leave out, since the chain had them already
     */
    public record End(
            String position,
            String horizon,
            boolean live,
            String notes,
            long chunks,
            long release,
            long abridgedRelease) {
        public End(String position, String horizon, boolean live, String notes) {
            this(position, horizon, live, notes, 0, 0, 0);
        }

        private record Fields(
                String position,
                String horizon,
                boolean live,
                String notes,
                long chunks,
                long release,
                long abridgedRelease) {}

        /** The numbers are optional. */
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static End read(ObjectNode stored) throws IOException {
            List.of("chunks", "release", "abridgedRelease")
                    .forEach(name -> stored.putIfAbsent(name, stored.numberNode(0)));
            Fields end = Json.read(Json.write(stored), Fields.class);
            return new End(
                    end.position(),
                    end.horizon(),
                    end.live(),
                    end.notes(),
                    end.chunks(),
                    end.release(),
                    end.abridgedRelease());
        }
    }

    /**
     * The window's times, by the source's clock and in milliseconds since 1970.
     *
     * @param currentAsOf the chain is known to hold every commit before this
     */
    public record Times(long firstCommit, long lastCommit, long currentAsOf) {}

    /**
     * What the window holds.
     *
     * @param rows of a copy or a compaction
     * @param transactions those with changes
     * @param logEvents in the log's own unit, of every transaction that was read
     * @param changeBytes of the changes' text
     */
    public record Totals(long rows, long changes, long transactions, long logEvents, long changeBytes) {}

    public List<FileEntry> filesOf(FileEntry.Kind fileKind) {
        return files.stream().filter(file -> file.kind() == fileKind).toList();
    }

    public Optional<StoredTable> table(String label) {
        return tables.stream().filter(table -> table.label().equals(label)).findFirst();
    }

    /** Finds a table by its id, under whichever name it has here. */
    public Optional<StoredTable> table(long id) {
        return tables.stream().filter(table -> table.id() == id).findFirst();
    }

    /** Returns the plans whose tables it has, by the labels that it has for them. */
    public Map<String, TablePlan> byLabel(Collection<TablePlan> plans) {
        Map<Long, TablePlan> byId = new HashMap<>();
        plans.forEach(plan -> byId.put(plan.id(), plan));
        return tables.stream()
                .filter(table -> byId.containsKey(table.id()))
                .collect(Collectors.toMap(StoredTable::label, table -> requireNonNull(byId.get(table.id()))));
    }

    /** Returns whether it has the table with the same name, key, columns and history. Only then can a re-copy in the next window build on its rows. */
    public boolean hasAlike(StoredTable table) {
        return !table.key().isEmpty()
                && table(table.label())
                        .filter(own -> own.id() == table.id()
                                && own.key().equals(table.key())
                                && own.columns().equals(table.columns())
                                && Objects.equals(own.history(), table.history()))
                        .isPresent();
    }

    public Map<String, TablePlan> plansByLabel() {
        return tables.stream().collect(Collectors.toMap(StoredTable::label, StoredTable::plan));
    }

    /** Returns which copy each table's rows came from, by label; see {@link TablePlan#copy}. */
    public Map<String, Long> copies() {
        ScopeDefinition stored = ScopeDefinition.parse(definition);
        return tables.stream()
                .collect(Collectors.toMap(
                        StoredTable::label,
                        table -> stored.recordOf(table.label())
                                .map(TableRecord::copy)
                                .orElse(0L)));
    }

    /** Returns whether the table has all of its rows: it is not being copied, nor waiting for that. */
    public boolean hasWhole(String label) {
        return ScopeDefinition.parse(definition)
                .recordOf(label)
                .filter(table -> table.state() == TableState.CURRENT)
                .isPresent();
    }

    /** Returns the origins of each table, by label. */
    public Map<String, Origins> origins() {
        ScopeDefinition stored = ScopeDefinition.parse(definition);
        return tables.stream()
                .collect(Collectors.toMap(
                        StoredTable::label,
                        table -> stored.recordOf(table.label())
                                .map(TableRecord::origins)
                                .orElse(Origins.UNKNOWN)));
    }

    /** Returns every table, without its filter: the backup holds only the rows that matched. */
    public Scope scope() {
        return new Scope(
                origin.pipeline(), tables.stream().map(StoredTable::plan).toList());
    }
}
