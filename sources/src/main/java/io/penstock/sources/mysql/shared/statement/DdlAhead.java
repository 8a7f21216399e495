package io.penstock.sources.mysql.shared.statement;

import io.penstock.model.table.TablePlan;
import java.util.List;

/** The DDL between a reader and the end of its log. */
@FunctionalInterface
public interface DdlAhead {
    /** Reads to the end, and gives the statements about the table in their order. The one that the reader is at is not among them. */
    List<LoggedStatement> about(TablePlan table);
}
