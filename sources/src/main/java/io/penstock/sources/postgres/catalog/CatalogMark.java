package io.penstock.sources.postgres.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.scope.Scope;
import io.penstock.model.time.Deadline;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells cheaply that {@link CatalogFacts} would be as they were, so that those of thousands of tables are seldom read. */
public final class CatalogMark {
    /** The facts are read now and then all the same, and in a small catalog every time. */
    private static final int PAUSE_PER_READ = 200;

    // A catalog's row has the id of the transaction that last wrote it. Temporary tables do not count.
    private static final String ROW_VERSIONS = """
            WITH s AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_'),
              r AS (SELECT oid, xmin FROM pg_class WHERE oid >= %1$d AND relnamespace IN (TABLE s))
            SELECT concat_ws(' ', count(*), sum(xmin::text::bigint)) FROM (
              SELECT xmin FROM r UNION ALL SELECT xmin FROM pg_namespace WHERE oid IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_attribute WHERE attnum > 0 AND attrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_index WHERE indrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM r)
              UNION ALL SELECT xmin FROM pg_constraint WHERE connamespace IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_type WHERE oid >= %1$d AND typnamespace IN (TABLE s)
              UNION ALL SELECT xmin FROM pg_inherits UNION ALL SELECT xmin FROM pg_enum
              UNION ALL SELECT xmin FROM pg_publication UNION ALL SELECT xmin FROM pg_publication_rel %2$s) AS written
            """;

    private final Session session;
    private final Scope scope;
    private final String query;
    private @Nullable Visibility lastSeen;
    private String versions = "";
    private Map<CatalogFacts.Subject, String> filters = Map.of();
    private Deadline nextRead = Deadline.after(Duration.ZERO);

    public CatalogMark(Session session, Scope scope) throws SQLException {
        this.session = session;
        this.scope = scope;
        this.query = ROW_VERSIONS.formatted(
                PostgresCatalog.FIRST_USER_OID,
                PostgresConnector.majorVersion(session) < CatalogFacts.FIRST_VERSION_THAT_PUBLISHES_SCHEMAS
                        ? ""
                        : "UNION ALL SELECT xmin FROM pg_publication_namespace");
    }

    /** Returns whether the facts that were last read hold for a visibility of a moment ago. If not, the caller must read them. */
    public boolean isUnchanged(Visibility now) throws SQLException {
        String versionsBefore = versions;
        Map<CatalogFacts.Subject, String> filtersBefore = filters;
        if (!now.seesSameAs(lastSeen)) {
            versions = session.text(query);
        }
        lastSeen = now;
        // A setting changes without any transaction.
        filters = FilterFacts.read(session, scope);
        return versions.equals(versionsBefore) && filters.equals(filtersBefore) && !nextRead.hasPassed();
    }

    public void noteRead(Duration taken) {
        nextRead = Deadline.after(taken.multipliedBy(PAUSE_PER_READ));
    }
}
