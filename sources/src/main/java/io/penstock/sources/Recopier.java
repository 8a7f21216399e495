package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Position;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.LogStart;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Reads the awaited tables while the log is closed. Each is taken in whole before it is handed over, small ones several at a time. */
final class Recopier {
    private final Feed feed;
    private final Admission admission;
    private final Handover handover;
    private final Path spillDirectory;
    private final CopyLimit.Cutter pace;
    private String notes = "";

    Recopier(Feed feed, Admission admission, Handover handover, Path spillDirectory) {
        this.feed = feed;
        this.admission = admission;
        this.handover = handover;
        this.spillDirectory = spillDirectory;
        this.pace = feed.limit().cutter(1);
    }

    void copy(Scopes scopes, LogStart reached) throws InterruptedException {
        notes = reached.notes();
        Scope read = scopes.read();
        List<TablePlan> all = scopes.all().stream()
                .flatMap(scope -> scope.awaited().stream())
                .map(Scope.Awaited::plan)
                .toList();
        try (ChunkReader reader = admission.openReader(feed.engine().positions().parse(reached.position()), all)) {
            for (int place = 0; place < scopes.size(); place++) {
                List<TablePlan> awaited = scopes.get(place).awaited().stream()
                        .map(Scope.Awaited::plan)
                        .toList();
                if (awaited.isEmpty()) {
                    continue;
                }
                awaited.forEach(table -> requireAsRead(table, read.wanted()));
                Blueprint blueprint = requireNonNull(feed.reviser()).blueprint(place, awaited);
                for (Deque<TablePlan> left = new ArrayDeque<>(awaited); !left.isEmpty(); ) {
                    copySome(place, left, blueprint, reader, read);
                }
            }
        }
    }

    /** All scopes take a table's rows from one decoding of the log. */
    private static void requireAsRead(TablePlan table, Scope read) {
        if (!table.copyOnly()
                && !read.table(table.id())
                        .source()
                        .digest()
                        .equals(table.source().digest())) {
            throw ScopeDefinition.schemaChanged(table.name(), "its columns changed as it came into another scope");
        }
    }

    private void copySome(int place, Deque<TablePlan> left, Blueprint blueprint, ChunkReader reader, Scope read)
            throws InterruptedException {
        SpillQueue rows = new SpillQueue(spillDirectory, Delivery.MAX_HEAP_BYTES);
        try {
            List<TablePlan> tables = new ArrayList<>();
            while (!left.isEmpty() && !rows.isFull()) {
                tables.add(left.element());
                read(left.remove(), reader, rows);
            }
            Position horizon = admission.horizon();
            notes = admission.join(
                    notes,
                    tables.stream()
                            .filter(table -> !table.copyOnly() && !read.has(table.id()))
                            .toList());
            handover.put(new Delivery.Recopied(place, tables, blueprint, rows, horizon, notes), () -> {});
        } catch (RuntimeException | InterruptedException e) {
            rows.close();
            throw e;
        }
    }

    private void read(TablePlan table, ChunkReader reader, SpillQueue rows) {
        rows.add(new Element.Truncate(0, table.id()));
        Row after = null;
        do {
            Row upTo = pace.nextBound(() -> reader, table, after);
            reader.read(
                    table,
                    after,
                    upTo,
                    feed.limit().within(row -> rows.add(new Element.Copied(ChunkFetcher.keyOf(table, row), 0, row))));
            after = upTo;
        } while (after != null);
    }
}
