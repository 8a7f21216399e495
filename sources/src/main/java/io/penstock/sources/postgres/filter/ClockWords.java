package io.penstock.sources.postgres.filter;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.NodeTree;
import io.penstock.dialects.postgres.SearchPath;
import java.sql.SQLException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a 'now' or a 'today' that reaches a date through a cast from text. The server reads that anew for every row. */
final class ClockWords {
    static final Pattern WORD = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");

    // Dates and times, and arrays, ranges and domains of them.
    private static final String HOLDS_TIME = """
            SELECT EXISTS (SELECT FROM pg_type t JOIN pg_type part ON part.oid IN (t.oid, t.typelem)
              WHERE t.oid = ?::oid AND part.typcategory IN ('D', 'R'))
            """;

    // The value of these nodes is that of one of their arguments. Postgres 14 has shorter names for most.
    private static final Pattern PASSING_ON =
            Pattern.compile("COERCEVIAIO|RELABELTYPE|(COLLATE|COALESCE|MINMAX|CASE)(EXPR)?|(CASE)?WHEN");

    private ClockWords() {}

    static boolean areCastIn(Session session, NodeTree tree) throws SQLException {
        for (NodeTree cast : tree.nodes("COERCEVIAIO")) {
            if (mayYieldOne(cast) && SearchPath.ours(session, () -> session.holds(HOLDS_TIME, cast.resultType()))) {
                return true;
            }
        }
        return false;
    }

    /** Beside a column such a word is as a rule no value, as in {@code doc ->> 'today'}. */
    private static boolean mayYieldOne(NodeTree node) {
        if (!node.hasNode("VAR") && !node.hasNode("CASETESTEXPR")) {
            return Stream.of("", " ")
                    .anyMatch(glue -> WORD.matcher(String.join(glue, node.textConstants()))
                            .find());
        }
        return PASSING_ON.matcher(node.type()).matches()
                && node.children().stream().anyMatch(ClockWords::mayYieldOne);
    }
}
