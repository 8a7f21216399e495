package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.LogReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Passes on what DDL does to the names of tables and columns, since nothing else tells a rename from a drop and an add. */
public final class LoggedRenames {
    private static final String[] NO_COLUMN = {
        "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "CONSTRAINT", "PARTITION", "SYSTEM", "PERIOD"
    };

    private LoggedRenames() {}

    public static void passOn(LoggedStatement statement, CapturedTables captured, LogReader.Listener listener) {
        if (!statement.isDefinition() || !statement.object().at(0).is("TABLE", "TABLES")) {
            return;
        }
        List<TableName> tables =
                statement.defined().stream().map(captured::asPlanned).toList();
        if (statement.dropsFirst()) {
            tables.forEach(table -> listener.rename(table, new Renaming(Renaming.GONE, Map.of())));
        } else if (statement.startsWith("RENAME")) {
            statement
                    .moves()
                    .forEach(move -> listener.rename(
                            captured.asPlanned(move.getKey()), Renaming.none(captured.asPlanned(move.getValue()))));
        } else if (statement.startsWith("ALTER")) {
            boolean moves = !statement.moves().isEmpty();
            // The plan of a captured table has taken them already.
            Map<String, String> columns =
                    captured.plan(statement.defined().get(0)) == null ? columnsOf(statement) : Map.of();
            if (moves || !columns.isEmpty()) {
                listener.rename(
                        tables.get(0),
                        new Renaming(tables.get(moves ? tables.size() - 1 : 0).toString(), columns));
            }
        }
    }

    /** Every clause speaks of the columns as they were before the statement. */
    private static Map<String, String> columnsOf(LoggedStatement statement) {
        Map<String, String> columns = new HashMap<>();
        for (Tokens clause : statement.clauses()) {
            Tokens names = clause.from(1).skipping("COLUMN").skipping("IF", "EXISTS");
            if (clause.at(0).is("CHANGE")) {
                columns.put(names.at(0).text(), names.at(1).text());
            } else if (clause.at(0).is("RENAME") && clause.at(1).is("COLUMN")) {
                columns.put(names.at(0).text(), names.at(2).text());
            } else if (clause.at(0).is("DROP") && !clause.at(1).is(NO_COLUMN)) {
                columns.put(names.at(0).text(), Renaming.GONE);
            }
        }
        return columns;
    }
}
