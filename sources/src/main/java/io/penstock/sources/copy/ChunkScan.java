package io.penstock.sources.copy;

import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.ServingPlan;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.judge.Route;
import io.penstock.sources.judge.Routes;
import io.penstock.sources.judge.RowChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range of a table for all the scopes that want it, with one query: that gives the rows which any of their filters passes,
 * and the judge then says whose each is. It is the one way in which a chunk is read from a source. It is used by one thread at a
 * time.
 */
public final class ChunkScan implements AutoCloseable {
    private static final int MAX_UNJUDGED = 4096;
    private static final long MAX_UNJUDGED_BYTES = HeapShare.STEP.bytes();

    /** The plan by which a table is read for several scopes, and how its rows are shared out. */
    private record Shared(TablePlan plan, int[] places, Route route) {}

    private final ChunkReader reader;
    private final Judge judge;
    private final CopyLimit limit;
    private final Path spillDirectory;
    private final long maxHeapBytes;
    private List<Route.Holder> lastHolders = List.of();
    private @Nullable Shared lastShared;

    /** Takes the reader and the judge over. */
    public ChunkScan(ChunkReader reader, Judge judge, CopyLimit limit, Path spillDirectory, long maxHeapBytes) {
        this.reader = reader;
        this.judge = judge;
        this.limit = limit;
        this.spillDirectory = spillDirectory;
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Returns the scopes that have the table, other than as an awaited one, or a linked one, whose rows the linker finds. */
    public static List<Route.Holder> holdersOf(long table, Scopes scopes) {
        return IntStream.range(0, scopes.size())
                .filter(index -> scopes.get(index).has(table)
                        && !scopes.get(index).table(table).isLinked())
                .mapToObj(index -> new Route.Holder(index, scopes.get(index).table(table)))
                .toList();
    }

    /** Returns the last key of the chunk that follows; null if the rest is one chunk, as it is if some scope has no unique key for the table. */
    public static @Nullable Row nextBound(
            ChunkReader reader, CopyLimit.Cutter pace, List<Route.Holder> holders, @Nullable Row after) {
        TablePlan table = holders.stream()
                .map(Route.Holder::plan)
                .filter(plan -> plan.tracking() != Tracking.UNIQUE_KEY)
                .findFirst()
                .orElse(holders.get(0).plan());
        try {
            return pace.nextBound(() -> reader, table, anyOf(holders), after);
        } catch (PenstockException e) {
            throw unlessAltered(reader, table, e);
        }
    }

    /** The rows of a copy-only table share one empty key, which takes them all to one subtask. */
    public static Element.Copied copied(int scope, TablePlan table, Row row, boolean seeded) {
        RowSize.requireFits(table, row);
        RowKey key = table.copyOnly() ? new RowKey(table.id(), new byte[0]) : table.keyOfOutputRow(row);
        return new Element.Copied(Element.UNORDERED, scope, key, 0, row.packed(), seeded, false);
    }

    /** Takes the chunk in whole, so that a slow target never keeps a source's transaction open. It throws if DDL has outdated the table. */
    public SpillQueue read(List<Route.Holder> holders, @Nullable Row after, @Nullable Row upTo) {
        SpillQueue rows = new SpillQueue(spillDirectory, maxHeapBytes);
        try {
            boolean shareable = holders.size() > 1
                    && holders.stream().allMatch(holder -> holder.plan().tracking() == Tracking.UNIQUE_KEY);
            if (!shareable || !readShared(shared(holders), after, upTo, rows)) {
                rows.clear();
                for (Route.Holder holder : holders) {
                    reader.read(
                            holder.plan(),
                            after,
                            upTo,
                            limit.within(row -> rows.add(copied(holder.scope(), holder.plan(), row, false))));
                }
            }
            reader.requireAsPlanned(holders.get(0).plan());
            return rows;
        } catch (RuntimeException e) {
            rows.close();
            throw e instanceof PenstockException known
                    ? unlessAltered(reader, holders.get(0).plan(), known)
                    : e;
        }
    }

    @Override
    public void close() {
        judge.close();
        reader.close();
    }

    private static String anyOf(List<Route.Holder> holders) {
        List<String> filters =
                holders.stream().map(holder -> holder.plan().where()).distinct().toList();
        return filters.contains("true") ? "true" : String.join(" OR ", filters);
    }

    /** A query may have failed only because its table has been dropped or altered. */
    private static PenstockException unlessAltered(ChunkReader reader, TablePlan table, PenstockException failure) {
        if (failure.outdated() == null && !failure.code().retryable()) {
            try {
                reader.requireAsPlanned(table);
            } catch (PenstockException e) {
                return e.outdated() != null ? e : failure;
            }
        }
        return failure;
    }

    /** Returns false if there is a row that only a query with one scope's own filter can judge. */
    private boolean readShared(Shared shared, @Nullable Row after, @Nullable Row upTo, SpillQueue rows) {
        Sharing sharing = new Sharing(shared, rows);
        reader.read(shared.plan(), after, upTo, limit.within(sharing::add));
        sharing.judgeAll();
        return sharing.allJudged;
    }

    private Shared shared(List<Route.Holder> holders) {
        if (lastShared == null || !holders.equals(lastHolders)) {
            List<TablePlan> plans = holders.stream().map(Route.Holder::plan).toList();
            TablePlan serving = ServingPlan.of(plans);
            List<Integer> places = IntStream.range(0, serving.source().columns().size())
                    .filter(serving::needs)
                    .boxed()
                    .toList();
            Filter any = plans.stream().anyMatch(plan -> plan.filter() == null)
                    ? null
                    : new Filter(
                            anyOf(holders),
                            places.stream().filter(serving::filterReads).toList(),
                            new Condition.Opaque());
            lastHolders = holders;
            lastShared = new Shared(
                    new TablePlan(serving.dialect(), serving.source(), places, any, Map.of())
                            .concealing(serving.concealment()),
                    places.stream().mapToInt(Integer::intValue).toArray(),
                    Routes.among(holders));
        }
        return lastShared;
    }

    /** Has each row judged as if the log had inserted it. */
    private final class Sharing {
        private final Shared shared;
        private final SpillQueue rows;
        private final List<RowChange> unjudged = new ArrayList<>();
        private final BitSet alone = new BitSet();
        private long unjudgedBytes;
        private boolean allJudged = true;

        Sharing(Shared shared, SpillQueue rows) {
            this.shared = shared;
            this.rows = rows;
        }

        void add(Row read) {
            Row row = read.spread(
                    shared.places(), shared.plan().source().columns().size());
            Collection<Route.Holder> candidates = shared.route().candidates(null, row);
            alone.set(unjudged.size(), candidates.size() == 1);
            for (Route.Holder holder : candidates) {
                unjudged.add(new RowChange(holder.scope(), holder.plan(), null, row, false));
            }
            unjudgedBytes += row.heapBytes();
            if (unjudged.size() >= MAX_UNJUDGED || unjudgedBytes >= MAX_UNJUDGED_BYTES) {
                judgeAll();
            }
        }

        void judgeAll() {
            judge.judge(unjudged);
            for (int index = 0; index < unjudged.size(); index++) {
                boolean isAlone = alone.get(index);
                unjudged.get(index).emit(insert -> keep(insert, isAlone));
            }
            alone.clear();
            unjudged.clear();
            unjudgedBytes = 0;
        }

        private void keep(Element.Keyed insert, boolean isAlone) {
            Row row = insert.row();
            if (row == null) {
                allJudged = false;
            } else {
                rows.add(new Element.Copied(Element.UNORDERED, insert.scope(), insert.key(), 0, row, false, isAlone));
            }
        }
    }
}
