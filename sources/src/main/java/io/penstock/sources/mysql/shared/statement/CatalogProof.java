package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.GeneratedColumns;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.model.table.Tracking;
import io.penstock.sources.mysql.shared.alter.ColumnClauses;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.alter.TableDefaults;
import io.penstock.sources.mysql.shared.alter.Unproven;
import io.penstock.sources.mysql.shared.catalog.MysqlKeys;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Holds a table's columns at the reader's place against one server's catalog. The columns come from the log's statements alone, since the catalog
 * is newer. They are believed only if the statements that lie ahead lead from them exactly to the catalog, which also exposes DDL that was kept
 * out of the log, and a statement that was misread. Every method outdates a table for which that fails.
 */
public final class CatalogProof {
    /** The catalog takes several queries, and DDL can come between them. */
    private static final int ATTEMPTS = 3;

    private final Session session;
    private final CapturedTables captured;
    private final DdlAhead ahead;

    /** A statement that has changed no value, and its table afterwards. */
    public record Followed(ColumnStep step, Outlook outlook) {
        /** Returns whether the statement changes which columns stand where, and later DDL puts that back. */
        public boolean isUndoneAhead() {
            List<String> before = step.before().columnNames();
            return !step.after().columnNames().equals(before)
                    && outlook.steps().stream()
                            .anyMatch(later -> later.after().columnNames().equals(before));
        }
    }

    public CatalogProof(Session session, CapturedTables captured, DdlAhead ahead) {
        this.captured = captured;
        this.session = session;
        this.ahead = ahead;
    }

    /** Describes the table as it is at the reader's place, which on a shard that lags is not as the plan has it. */
    public Outlook describe(TablePlan plan, TableSchema here) {
        try {
            return outlook(plan, here, false);
        } catch (Unproven e) {
            throw ScopeDefinition.schemaChanged(plan.name(), e.reason());
        }
    }

    /** Follows the DDL that the reader is at. */
    public Followed follow(TablePlan plan, TableSchema before, LoggedStatement statement) {
        try {
            ColumnStep step = read(plan, before, statement, new CatalogDefaults(session, plan.name()));
            // A definition was read by the table's present character set, which later DDL may have given it.
            Outlook outlook = outlook(plan, step.after(), statement.altersColumns());
            SourceTable table = outlook.table();
            if (statement.dropsIndex(table.keyIndex())) {
                throw new Unproven("the index of its key was dropped");
            } else if (statement.mayRebuild() && mayComputeOtherValues(plan, table)) {
                throw new Unproven(
                        "the binlog has DDL that can compute its stored generated columns again, by another session's time zone or settings");
            }
            return new Followed(step, outlook);
        } catch (Unproven e) {
            throw ScopeDefinition.schemaChanged(plan.name(), e.reason());
        }
    }

    /** Returns how many hidden columns MariaDB keeps for the table's unique indexes on long values. */
    public long hiddenHashes(TablePlan table) {
        return session.call(
                "inspect " + table.name(),
                () -> MysqlKeys.hiddenHashes(MysqlCatalog.definition(session, table.name())));
    }

    private ColumnStep read(TablePlan plan, TableSchema before, LoggedStatement statement, TableDefaults defaults) {
        if (!captured.keepsRows(statement, plan) || (statement.hasCodeForMariaDb() && !defaults.isMariaDb())) {
            throw new Unproven("the binlog has DDL that can change its columns or rows");
        }
        return ColumnClauses.apply(
                statement.altersColumns() ? statement.clauses() : List.of(), before, statement.settings(), defaults);
    }

    private Outlook outlook(TablePlan plan, TableSchema here, boolean mustLookAhead) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            boolean waits = attempt > 0;
            SourceTable found = session.call("inspect " + plan.name(), () -> readCatalog(plan, waits));
            boolean isCurrent = found.shows(here, plan.tracking());
            List<ColumnStep> steps = isCurrent && !mustLookAhead ? List.of() : stepsAhead(plan, here);
            // The log was read after the catalog, and may have gone further.
            for (int taken = steps.size(); taken >= 0; taken--) {
                if (taken == 0 ? isCurrent : found.shows(steps.get(taken - 1).after(), plan.tracking())) {
                    return new Outlook(asBefore(steps.subList(0, taken), found, plan, here), steps);
                }
            }
        }
        throw SourceTable.differs(plan);
    }

    /** A statement can be read from the log before the catalog shows it, but its table stays locked until then. */
    private SourceTable readCatalog(TablePlan plan, boolean waits) throws SQLException {
        if (waits) {
            try {
                MysqlCatalog.createStatement(session, plan.name());
            } catch (SQLException e) {
                if (!MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)
                        && !MysqlErrors.is(e, MysqlErrors.UNKNOWN_DATABASE)
                        && !MysqlErrors.isDenied(e)) {
                    throw e;
                }
            }
        }
        return SourceTable.read(session, plan.name());
    }

    private List<ColumnStep> stepsAhead(TablePlan plan, TableSchema here) {
        List<ColumnStep> steps = new ArrayList<>();
        Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        TableDefaults defaults = new CatalogDefaults(session, plan.name());
        TableSchema table = here;
        for (LoggedStatement statement : ahead.about(plan)) {
            ColumnStep step = read(plan, table, statement, defaults);
            if (step.changesColumns()) {
                // Its plan will refuse that, and until then a query would read the wrong column.
                used.addAll(table.columnNames());
                if (step.takenNames().stream().anyMatch(used::contains)) {
                    throw new Unproven("a column was given a name that another has had");
                }
                steps.add(step);
                table = step.after();
            }
        }
        return steps;
    }

    /** Only the catalog says whether a generated column is stored. One that it has lost counts as virtual, whose logged value is trusted least. */
    private static SourceTable asBefore(List<ColumnStep> steps, SourceTable found, TablePlan plan, TableSchema here) {
        List<MysqlCatalog.Attribute> attributes = new ArrayList<>();
        for (Column column : here.columns()) {
            Optional<MysqlCatalog.Attribute> now = ColumnStep.nameAfter(steps, column.name())
                    .map(found.schema().columnNames()::indexOf)
                    .map(found.attributes()::get);
            attributes.add(new MysqlCatalog.Attribute(
                    column,
                    now.map(MysqlCatalog.Attribute::virtual).orElse(column.generation() != null),
                    now.map(MysqlCatalog.Attribute::filledIn).orElse(true)));
        }
        return new SourceTable(here, plan.tracking() == Tracking.UNIQUE_KEY ? found.keyIndex() : "", attributes);
    }

    /** The plan is from before the statement. A column that it does not know under this name is taken to be needed. */
    private static boolean mayComputeOtherValues(TablePlan plan, SourceTable table) {
        List<String> planned = plan.source().columnNames();
        return GeneratedColumns.mayChangeInRebuild(table.schema(), place -> {
            int known = planned.indexOf(table.schema().columns().get(place).name());
            return !table.attributes().get(place).virtual() && (known < 0 || plan.needs(known));
        });
    }
}
