package io.penstock.sources.vitess.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * New columns that a rule cannot name yet, because a shard that lacks one would fail the whole stream. Their tables' rows are
 * read back until the stream is past the DDL on every shard.
 */
public final class UnnamedColumns {
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

    private final Keyspace keyspace;
    private final Set<Entry> entries;
    private @Nullable VitessPosition everywhereAt;
    private Deadline nextLook = Deadline.after(Duration.ZERO);

    public record Entry(String table, String column) {
        public boolean isOf(TablePlan plan) {
            return plan.name().name().equals(table);
        }
    }

    UnnamedColumns(Keyspace keyspace, List<Entry> stored) {
        this.keyspace = keyspace;
        this.entries = new LinkedHashSet<>(stored);
    }

    List<Entry> entries() {
        return List.copyOf(entries);
    }

    boolean has(TablePlan table, Column column) {
        return entries.contains(new Entry(table.name().name(), column.name()));
    }

    void add(TablePlan table, Column column) {
        entries.add(new Entry(table.name().name(), column.name()));
        everywhereAt = null;
    }

    /** Returns true, once, when rules can name them all. */
    boolean settle(VitessPosition position) {
        if (!entries.isEmpty() && everywhereAt == null && nextLook.hasPassed()) {
            nextLook = Deadline.after(LOOK_INTERVAL);
            everywhereAt = keyspace.sessions().stream().allMatch(this::hasAll) ? keyspace.now() : null;
        }
        if (everywhereAt == null || !position.contains(everywhereAt)) {
            return false;
        }
        entries.clear();
        everywhereAt = null;
        return true;
    }

    private boolean hasAll(Session shard) {
        return entries.stream()
                .allMatch(entry -> shard
                        .call(
                                "inspect " + entry.table(),
                                () -> MysqlCatalog.attributes(shard, new TableName("", entry.table())))
                        .stream()
                        .anyMatch(attribute -> attribute.column().name().equals(entry.column())));
    }
}
