package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.SchemaChange;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.catalog.Publication;

/** Watches the catalog for a scope whose changes another program reads from the log, through a publication of its own. */
public final class RelayedCatalog implements AutoCloseable {
    private static final String ACTION = "read the catalog";

    private final Session session;
    private final CatalogWatch watch;

    private RelayedCatalog(Session session, CatalogWatch watch) {
        this.session = session;
        this.watch = watch;
    }

    /** The publication need not exist yet. */
    public static String firstNotes(Endpoint endpoint, Scope scope, String publication) {
        try (Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint))) {
            return session.call(ACTION, () -> CatalogFacts.firstNotes(session, scope, publication));
        }
    }

    public static RelayedCatalog open(Endpoint endpoint, Scope scope, String publication, String notes) {
        Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint));
        return session.handTo(
                ACTION,
                () -> new RelayedCatalog(
                        session, new CatalogWatch(session, scope, new Publication(session, publication), notes)));
    }

    /** Throws if a table has changed in a way that the log does not show. Returns the notes to open it with next time. */
    public String check() {
        session.run(ACTION, watch::check);
        for (ColumnTracker.Reshaped table : watch.columns().takeReshaped()) {
            Alteration alteration = table.alteration();
            if (alteration != null) {
                throw SchemaChange.refusal(table.plan().name(), alteration.describe());
            }
        }
        return watch.notes();
    }

    @Override
    public void close() {
        session.close();
    }
}
