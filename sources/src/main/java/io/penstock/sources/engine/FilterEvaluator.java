package io.penstock.sources.engine;

import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Optional;

/** Has the source evaluate its own SQL over rows that we send it. Rows have all of the table's columns. */
public interface FilterEvaluator extends AutoCloseable {
    /**
     * Returns a verdict for each row. The result is empty if the filter raises an error on one of them, or they are too large to
     * send at once. For one row it is the same every time, since a replay must read back what the first pass did.
     */
    Optional<List<Verdict>> judge(TablePlan table, List<Row> rows);

    /** Returns the cell of a generated column for each row; absent if the source cannot compute it. */
    List<byte[]> generate(TablePlan table, int place, List<Row> rows);

    /** Returns the canonical form of each of a column's cells, none of which is NULL or absent. */
    List<byte[]> canonical(Column column, Link.Wrapper form, List<byte[]> cells);

    @Override
    void close();
}
