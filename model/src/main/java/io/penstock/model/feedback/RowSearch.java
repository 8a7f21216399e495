package io.penstock.model.feedback;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the rows of linked tables at the source. One thread uses it. */
public interface RowSearch extends AutoCloseable {
    /** Ends the last snapshot, and begins another. */
    Snapshot begin();

    /**
     * Returns whether every snapshot from now on sees all transactions up to the position, also those that the log has not given. It does not wait. It may be asked again
     * and again about one position, and may first have to see the transactions end that were open at the first of those calls.
     */
    boolean shows(Position position);

    @Override
    void close();

    /** The source at one moment. Where it keeps a lock between two calls that holds up the application's DDL, its lifetime is short. */
    interface Snapshot extends AutoCloseable {
        /** Returns true only for a transaction that the snapshot is known to see. */
        boolean sees(Transaction transaction);

        /** Returns a position that contains every transaction which the snapshot may see. The source has flushed them all. */
        Position horizon();

        /** Returns for how long the snapshot may be kept. */
        Duration lifetime();

        /**
         * Streams rows in any order, and returns how many. If that is less than the limit, there are no others.
         *
         * @throws Stale before it has given any row of a table that has been truncated or rebuilt since
         */
        long read(Search search, long limit, Consumer<Found> rows);

        /**
         * Returns the key, or its first cells, that ends a range of about so many of the search's rows, from its start. Returns null if the rest is to be read as one range.
         *
         * @throws Stale as for a read
         */
        @Nullable
        Row bound(Search search, long rows);

        @Override
        void close();
    }

    /**
     * Rows of one table, within a range of keys.
     *
     * @param after and {@code upTo} are bounds, the second of which is within the range; null is the table's end
     */
    record Search(
            TablePlan table,
            Wanted wanted,
            @Nullable Row after,
            @Nullable Row upTo) {
        public Search(TablePlan table, Wanted wanted) {
            this(table, wanted, null, null);
        }
    }

    /** Which rows a search wants. */
    sealed interface Wanted {}

    /** The rows that belong without a link. */
    record Starting() implements Wanted {}

    /**
     * The rows that the link joins to one of the values; and of those, if they are followers, only the ones that pass the table's filter.
     *
     * @param values cells of the columns that the link starts from, none of them NULL
     */
    record Joined(Link link, List<Row> values) implements Wanted {}

    /** The rows with these keys, whatever the filter says. */
    record Keyed(List<Row> keys) implements Wanted {}

    /**
     * A row, whole.
     *
     * @param row its delivered columns
     * @param facts see {@link Facts}
     */
    record Found(Row row, Row facts) {}

    /** The snapshot can be used no more, and a new one will do. */
    final class Stale extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @FunctionalInterface
    interface Factory extends Serializable {
        RowSearch open();
    }
}
