package io.penstock.sinks.engine;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;

/** How a table's rows on the target stand to the source's, for those who compare the two. */
public interface Translation {
    /** Returns what {@link #fromTarget} must give for a source's row, after the remedies for unfit values. One that would stop the job is left as it is. */
    Row expected(Row atSource);

    /** Returns a row that the target has printed, as the source would spell it. */
    Row fromTarget(Row printed);

    /** Returns the key by which the target finds the source's row. */
    RowKey onTarget(RowKey atSource);
}
