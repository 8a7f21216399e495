package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PlainPostgres;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.model.access.Endpoint;
import io.penstock.model.feedback.CatalogCheck;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Capabilities;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.EngineDescriptor;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.sources.engine.common.SnapshotSource;
import io.penstock.sources.postgres.admin.PostgresAdmin;
import io.penstock.sources.postgres.catalog.PostgresCatalogCheck;
import io.penstock.sources.postgres.catalog.Publication;
import io.penstock.sources.postgres.catalog.RenamedRelations;
import io.penstock.sources.postgres.copy.PostgresAdmission;
import io.penstock.sources.postgres.copy.PostgresChunkReader;
import io.penstock.sources.postgres.copy.PostgresOneSnapshot;
import io.penstock.sources.postgres.copy.PostgresSnapshots;
import io.penstock.sources.postgres.copy.PostgresTrailingReader;
import io.penstock.sources.postgres.filter.PostgresFilterEvaluator;
import io.penstock.sources.postgres.log.PostgresLogReader;
import io.penstock.sources.postgres.log.Slot;
import io.penstock.sources.postgres.position.OpenTransactions;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.table.TableColumns;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A Postgres source. The pipeline has one slot and one publication there, both named after it. */
public final class PostgresEngine implements SourceEngine {
    public static final EngineDescriptor DESCRIPTOR = new EngineDescriptor(
            "Postgres",
            Map.of("postgres", "postgres", "postgresql", "postgres", "postgis", "postgres"),
            PostgresUrl.RULES,
            new Capabilities(false),
            false,
            PostgresUrl::schemaOf,
            PostgresConnector::readOnly,
            PostgresEngine::new,
            endpoint -> new PlainPostgres(PostgresConnector.readOnly(endpoint)));

    private static final long serialVersionUID = 1L;

    private final Endpoint endpoint;
    private final String objectName;

    public PostgresEngine(Endpoint endpoint, String pipelineName) {
        this.endpoint = endpoint;
        this.objectName = "penstock_" + pipelineName.toLowerCase(Locale.ROOT).replace('-', '_');
    }

    @Override
    public Capabilities capabilities() {
        return DESCRIPTOR.capabilities();
    }

    @Override
    public Position.Format positions() {
        return PostgresPosition::parse;
    }

    @Override
    public LogStart begin(Scope scope, boolean restart) {
        try (Session session = SearchPath.pin(PostgresConnector.readWrite(endpoint))) {
            return session.call("create the publication and slot " + objectName, () -> {
                if (!restart) {
                    // Of two first starts under one name, the second must find the other's slot, and not race for it.
                    session.texts("SELECT pg_advisory_lock(hashtext(?))", objectName);
                }
                Slot slot = new Slot(session, objectName);
                slot.requireFreeToCreate(restart);
                slot.drop();
                // The slot decodes with the catalog of its own time, so the publication must be the older.
                String notes = new Publication(session, objectName).ensure(scope.wanted());
                long lsn = slot.create();
                // A standby decodes only what it has applied.
                if (!Standby.is(session)) {
                    OpenTransactions.await(session);
                }
                TableColumns.requireAsPlanned(session, scope);
                return new LogStart(PostgresPosition.now(session).at(lsn).text(), notes);
            });
        }
    }

    @Override
    public Admission admit(Scope scope, Path spillDirectory) {
        try (Session session = SearchPath.pin(PostgresConnector.readWrite(endpoint))) {
            return session.call(
                    "alter the publication " + objectName, () -> PostgresAdmission.begin(session, objectName, scope));
        }
    }

    @Override
    public TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory) {
        Session session = PostgresConnector.readOnly(endpoint);
        return session.handTo("note the open transactions", () -> new PostgresTrailingReader(session));
    }

    @Override
    public ChunkReader openChunkReader() {
        return new PostgresChunkReader(PostgresConnector.readOnly(endpoint));
    }

    @Override
    public NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        try (Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint))) {
            return session.call("read the catalog", () -> RenamedRelations.among(session, tables, start.notes()));
        }
    }

    @Override
    public boolean altersAhead() {
        return true;
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        return PostgresLogReader.open(endpoint, objectName, scope, start);
    }

    @Override
    public FilterEvaluator openEvaluator() {
        return new PostgresFilterEvaluator(PostgresConnector.readOnly(endpoint));
    }

    @Override
    public RowLookup openLookup() {
        return new SnapshotLookup(openSearch());
    }

    @Override
    public SnapshotSource openSearch() {
        Session session = PostgresConnector.readOnly(endpoint);
        return session.handTo("prepare to read rows", () -> new PostgresSnapshots(session));
    }

    @Override
    public OneSnapshot openSnapshot(List<TablePlan> tables, int readers) {
        return PostgresOneSnapshot.open(endpoint, tables, readers);
    }

    @Override
    public SourceAdmin openAdmin() {
        return new PostgresAdmin(SearchPath.pin(PostgresConnector.readOnly(endpoint)), objectName);
    }

    @Override
    public CatalogCheck catalogCheck() {
        return new PostgresCatalogCheck(endpoint, objectName);
    }
}
