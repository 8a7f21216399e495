package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import java.sql.SQLException;
import java.util.Optional;

/** Has the server read a type that a user has written. Only the server's own words for it go into a definition. */
final class TypeName {
    // The server parses the parameter as a type's name, and refuses anything more.
    private static final String FIND = """
            SELECT oid, pg_catalog.format_type(oid, NULL) FROM pg_catalog.pg_type
            WHERE oid OPERATOR(pg_catalog.=) pg_catalog.to_regtype(?)::pg_catalog.oid AND typtype OPERATOR(pg_catalog.<>) 'p'
            """;
    private static final String PLANNED = "Output: NULL::";

    /** @param name as it is printed on the role's search path */
    private record Found(long oid, String name) {}

    private TypeName() {}

    /** Returns the type as the catalog would print it for a column. Returns empty if there is no such type. The text is read on the role's search path. */
    static Optional<String> read(Session session, String typed) throws SQLException {
        Found found = session.queryFirst(FIND, row -> new Found(row.getLong(1), row.getString(2)), typed)
                .orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        String qualified =
                SearchPath.ours(session, () -> session.text("SELECT format_type(?::oid, NULL)", found.oid()));
        String schema = qualified.substring(0, qualified.length() - found.name().length());
        // Before Postgres 17, only a plan shows the length or precision. A domain has none, and its plan is another.
        return Optional.of(session
                .queryAsIs(
                        "EXPLAIN (VERBOSE) SELECT CAST(NULL AS %s\n)".formatted(typed),
                        row -> row.getString(1).strip())
                .stream()
                .filter(line -> line.startsWith(PLANNED) && line.contains("("))
                .map(line -> schema + line.substring(PLANNED.length()))
                .findFirst()
                .orElse(qualified));
    }
}
