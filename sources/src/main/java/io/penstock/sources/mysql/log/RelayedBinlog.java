package io.penstock.sources.mysql.log;

import io.penstock.dialects.mysql.GeneratedColumns;
import io.penstock.model.position.Transaction;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The helpers for changes and statements that another program has read from the binlog. */
public final class RelayedBinlog {
    private RelayedBinlog() {}

    /**
     * The result says enough for a read-back to wait until the transaction is visible, and no more.
     *
     * @param offset where any of its events starts
     */
    public static Transaction transaction(String file, long offset, @Nullable String gtid, long commitMillis) {
        int colon = gtid == null ? -1 : gtid.lastIndexOf(':');
        TransactionMark mark = new TransactionMark(
                Bookmark.numberOf(file),
                offset + 1,
                gtid == null ? "" : gtid.substring(0, colon),
                gtid == null ? 0 : Long.parseLong(gtid.substring(colon + 1)),
                0);
        return new Transaction(mark.bytes(), commitMillis, 0, 0);
    }

    /**
     * Returns whether the statement can change the table's rows, or its present columns, without row events.
     *
     * @param isItsName for a name in the statement
     */
    public static boolean endangers(LoggedStatement statement, TablePlan table, Predicate<TableName> isItsName) {
        return statement.isDefinition()
                && statement.defined().stream().anyMatch(isItsName)
                && (!statement.keepsRows()
                        || !statement.onlyAddsColumns()
                        || statement.dropsIndex("PRIMARY")
                        || (statement.mayRebuild()
                                && GeneratedColumns.mayChangeInRebuild(table.source(), table::needs)));
    }
}
