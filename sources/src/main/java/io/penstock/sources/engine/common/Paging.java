package io.penstock.sources.engine.common;

import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.feedback.RowSearch.Wanted;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a search that has many rows into ranges of keys, at a cost that is at most that of one pass over the table. The index that finds
 * the rows seldom orders them by key, so each range would read all of its entries again. That is the cheaper way up to a number of ranges
 * which grows with the root of the table's size. Beyond that number, the search <i>walks</i> the key's index instead.
 */
public final class Paging {
    private static final int FEWEST_RANGES = 8;
    private static final int MOST_RANGES = 256;
    private static final int MAX_SEARCHES = 16;

    /** The queries, on one of the servers that hold the table. */
    public interface Keys {
        /** Estimates how many rows the table has. */
        long rowsOf(TablePlan table);

        /** Takes at most so many of the search's rows, sorts them by key, and gives the key at each step. */
        List<Row> sorted(Search search, long step, long most);

        /** Returns the key of the search's row with that number, from one, by a walk along the key's index. */
        @Nullable
        Row walk(Search search, long number);
    }

    private record Subject(TablePlan table, Wanted wanted) {}

    /** How a search goes on: by a walk on one shard, or by the bounds that are left, the first of which follows {@code after}. */
    private static final class Way {
        int walkedShard = -1;
        Deque<Row> bounds = new ArrayDeque<>();

        @Nullable
        Row after;

        @Nullable
        Row upTo;
    }

    private final Map<Subject, Way> ways = new LinkedHashMap<>();

    /** Returns whether a range of this search is to be read by the key's index. */
    public boolean walks(Search search) {
        Way way = search.after() == null && search.upTo() == null
                ? null
                : ways.get(new Subject(search.table(), search.wanted()));
        return way != null && way.walkedShard >= 0;
    }

    /** See {@link RowSearch.Snapshot#bound}. Any rising bounds divide a search exactly, so those of an older snapshot will do. */
    public @Nullable Row bound(Search search, long rows, List<? extends Keys> shards) {
        Subject subject = new Subject(search.table(), search.wanted());
        Way way = Objects.requireNonNullElseGet(ways.remove(subject), Way::new);
        ways.put(subject, way);
        if (ways.size() > MAX_SEARCHES) {
            ways.remove(ways.keySet().iterator().next());
        }
        long step = Math.max(1, rows / shards.size());
        Row bound = null;
        if (way.walkedShard >= 0 && way.walkedShard < shards.size()) {
            bound = shards.get(way.walkedShard).walk(search, step);
        } else if (Objects.equals(way.after, search.after()) && Objects.equals(way.upTo, search.upTo())) {
            bound = way.bounds.poll();
        }
        if (bound == null) {
            choose(way, search, step, shards);
            bound = way.walkedShard >= 0 ? shards.get(way.walkedShard).walk(search, step) : way.bounds.poll();
        }
        way.after = bound;
        way.upTo = search.upTo();
        return Objects.equals(bound, search.upTo()) ? null : bound;
    }

    /** The shard that has the most rows decides. */
    private static void choose(Way way, Search search, long step, List<? extends Keys> shards) {
        way.walkedShard = -1;
        way.bounds.clear();
        for (int shard = 0; shard < shards.size() && way.walkedShard < 0; shard++) {
            double root = Math.sqrt((double) shards.get(shard).rowsOf(search.table()) / step);
            int ranges = (int) Math.max(FEWEST_RANGES, Math.min(root, MOST_RANGES));
            List<Row> bounds = shards.get(shard).sorted(search, step, step * ranges);
            if (bounds.size() == ranges) {
                way.walkedShard = shard;
            } else if (bounds.size() > way.bounds.size()) {
                // Bounds that hold only the first cells of a key can repeat.
                way.bounds = new ArrayDeque<>(new LinkedHashSet<>(bounds));
            }
        }
    }
}
