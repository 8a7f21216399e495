package io.penstock.flinkcdc.watch;

import io.penstock.model.access.Endpoint;
import io.penstock.model.scope.Scope;
import io.penstock.model.time.Deadline;
import io.penstock.sources.postgres.log.RelayedCatalog;
import java.time.Duration;

/** Postgres sends no DDL, so its catalog is compared with what it said before, as by Penstock's own source. */
public record PostgresWatch(RelayedCatalog catalog) implements SourceWatch {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    public static Start start(Endpoint endpoint, Scope scope, String publication) {
        return new Start(
                (notes, spillDirectory) -> new PostgresWatch(RelayedCatalog.open(endpoint, scope, publication, notes)),
                RelayedCatalog.firstNotes(endpoint, scope, publication));
    }

    @Override
    public String watch() {
        Deadline.rest(INTERVAL);
        return catalog.check();
    }

    @Override
    public void close() {
        catalog.close();
    }
}
