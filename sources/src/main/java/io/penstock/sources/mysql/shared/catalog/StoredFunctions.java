package io.penstock.sources.mysql.shared.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** The stored functions that the account can see, which are those that it may call. */
public final class StoredFunctions {
    private StoredFunctions() {}

    /** Returns the names in lower case, and without their databases. */
    public static List<String> visibleNames(Session session) throws SQLException {
        return session.texts(
                "SELECT lower(routine_name) FROM information_schema.routines WHERE routine_type = 'FUNCTION'");
    }

    /** Returns the tables whose filters can have reached a function that is dropped or replaced. Any stored one can call it. */
    public static List<TablePlan> affected(Session session, List<TablePlan> tables, String function)
            throws SQLException {
        Set<String> suspects = new HashSet<>(visibleNames(session));
        suspects.add(function.toLowerCase(Locale.ROOT));
        return tables.stream()
                .filter(table -> {
                    Tokens filter = Tokens.of(table.where());
                    return IntStream.range(0, filter.size())
                            .anyMatch(index -> filter.at(index + 1).is("(")
                                    && suspects.contains(filter.at(index).text().toLowerCase(Locale.ROOT)));
                })
                .toList();
    }
}
