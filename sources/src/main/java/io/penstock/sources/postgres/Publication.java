package io.penstock.sources.postgres;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The pipeline's publication. It has no row filter or column list, since those can make the application's own
 * updates fail. Partitions publish under their own names: through the root, a partition's TRUNCATE is never sent.
 */
final class Publication {
    private static final String COMMENT = "Made by Penstock, which stops if it is changed.";
    private static final int FIRST_VERSION_WITH_GENERATED_COLUMNS = 18;

    // Through JSON, because older servers lack some of these columns.
    private static final String FLAW = """
            WITH wanted AS (
                SELECT c.oid FROM unnest(?::text[], ?::text[]) AS t(schema, name)
                JOIN pg_namespace n ON n.nspname = t.schema JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.name)
            SELECT CASE
                WHEN NOT (pubinsert AND pubupdate AND pubdelete AND pubtruncate) THEN 'leaves out some kinds of change'
                WHEN pubviaroot THEN 'publishes partitions through their root'
                WHEN EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid
                             AND coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL)
                    THEN 'has a row filter or a column list'
                WHEN puballtables
                    OR ARRAY(SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid ORDER BY 1) <> ARRAY(SELECT oid FROM wanted ORDER BY 1)
                    THEN 'does not list exactly the pipeline''s tables'
                ELSE '' END,
                obj_description(p.oid, 'pg_publication') IS NOT DISTINCT FROM ?, pg_has_role(pubowner, 'USAGE')
            FROM pg_publication p WHERE pubname = ?
            """;

    /** @param flaw empty if it serves the scope */
    private record Existing(String flaw, boolean madeByUs, boolean owned) {}

    private final Session session;
    private final String name;

    Publication(Session session, String name) {
        this.session = session;
        this.name = name;
    }

    /** Refuses what {@link #ensure} could not do. Returns whether it would create the publication. */
    boolean check(Scope scope) throws SQLException {
        Optional<Existing> existing = find(scope.tables());
        if (existing.isPresent() && existing.get().flaw().isEmpty()) {
            return false;
        }
        if (existing.isPresent()
                && !(existing.get().madeByUs() && existing.get().owned())) {
            throw PenstockException.fixable(
                    ErrorCode.PUBLICATION_MISMATCH,
                    "Cannot use the publication %s: it %s. Its owner must make it again."
                            .formatted(name, existing.get().flaw()),
                    "DROP PUBLICATION %s; %s".formatted(name, createSql(scope)));
        }
        if (!session.holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
            throw cannotCreate(scope, "lacks CREATE on the database");
        }
        for (TablePlan table : scope.tables()) {
            if (!session.holds(
                    "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ?::regclass",
                    PostgresSql.quote(table.name()))) {
                throw cannotCreate(scope, "does not own " + table.name());
            }
        }
        return true;
    }

    void ensure(Scope scope) throws SQLException {
        if (check(scope)) {
            session.execute("DROP PUBLICATION IF EXISTS %1$s; %2$s COMMENT ON PUBLICATION %1$s IS %3$s"
                    .formatted(name, createSql(scope), PostgresSql.literal(COMMENT)));
        }
    }

    /** Says what it did, if there was a publication. */
    Optional<String> drop() throws SQLException {
        Optional<Existing> existing = find(List.of());
        if (existing.isEmpty()) {
            return Optional.empty();
        }
        if (!existing.get().owned()) {
            return Optional.of(
                    "Left the publication %1$s, which another role owns. Its owner can run: DROP PUBLICATION %1$s;"
                            .formatted(name));
        }
        session.execute("DROP PUBLICATION " + name);
        return Optional.of("Dropped the publication " + name + ".");
    }

    private Optional<Existing> find(List<TablePlan> tables) throws SQLException {
        return session.queryFirst(
                FLAW,
                row -> new Existing(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
                tables.stream().map(table -> table.name().schema()).toArray(String[]::new),
                tables.stream().map(table -> table.name().name()).toArray(String[]::new),
                COMMENT,
                name);
    }

    private PenstockException cannotCreate(Scope scope, String evidence) throws SQLException {
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot create the publication %s: the role %s %s. The tables' owner can make it beforehand."
                        .formatted(name, session.endpoint().user(), evidence),
                createSql(scope));
    }

    private String createSql(Scope scope) throws SQLException {
        // From 18 on, updates of a table with a generated column and a full identity fail unless that column is
        // published.
        boolean generated = PostgresConnector.majorVersion(session) >= FIRST_VERSION_WITH_GENERATED_COLUMNS;
        return "CREATE PUBLICATION %s FOR TABLE %s%s;"
                .formatted(
                        name,
                        scope.tables().stream()
                                .map(table -> "ONLY " + PostgresSql.quote(table.name()))
                                .collect(joining(", ")),
                        generated ? " WITH (publish_generated_columns = stored)" : "");
    }
}
