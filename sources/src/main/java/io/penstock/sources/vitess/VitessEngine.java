package io.penstock.sources.vitess;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.PlainMysql;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.vitess.VitessConnector;
import io.penstock.model.access.Endpoint;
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
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.plan.MysqlFilterEvaluator;
import io.penstock.sources.mysql.shared.query.MysqlChunkReader;
import io.penstock.sources.mysql.shared.query.MysqlOneSnapshot;
import io.penstock.sources.vitess.admin.VitessAdmin;
import io.penstock.sources.vitess.copy.VitessAdmission;
import io.penstock.sources.vitess.copy.VitessSnapshots;
import io.penstock.sources.vitess.copy.VitessTrailingReader;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.log.ShardRenames;
import io.penstock.sources.vitess.log.StreamNotes;
import io.penstock.sources.vitess.log.VitessLogReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One keyspace of Vitess, through vtgate's SQL and gRPC ports. It is only read. */
public final class VitessEngine implements SourceEngine {
    public static final EngineDescriptor DESCRIPTOR = new EngineDescriptor(
            "Vitess",
            Map.of("vitess", "vitess"),
            VitessConnector.URL_RULES,
            new Capabilities(true),
            true,
            endpoint -> Optional.empty(),
            VitessConnector::keyspace,
            (endpoint, name) -> new VitessEngine(endpoint),
            VitessEngine::openPlain);

    private static final long serialVersionUID = 1L;

    private final Endpoint endpoint;

    public VitessEngine(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public Capabilities capabilities() {
        return DESCRIPTOR.capabilities();
    }

    @Override
    public Position.Format positions() {
        return VitessPosition::parse;
    }

    @Override
    public LogStart begin(Scope scope, boolean restart) {
        try (Keyspace keyspace = new Keyspace(endpoint)) {
            VitessPosition position = keyspace.visible();
            // DDL from here on is in the stream that we read; none must have come between the plan and here.
            keyspace.requireAsPlanned(scope.tables());
            Session first = keyspace.sessions().get(0);
            List<Cascade> cascades =
                    first.call("inspect the foreign keys", () -> CascadeFinder.find(first, scope.tables()));
            return new LogStart(
                    position.text(),
                    new StreamNotes(
                                    endpoint.database(),
                                    List.copyOf(position.byShard().keySet()),
                                    cascades,
                                    List.of())
                            .text());
        }
    }

    @Override
    public Admission admit(Scope scope, Path spillDirectory) {
        try (Keyspace keyspace = new Keyspace(endpoint)) {
            return VitessAdmission.begin(keyspace, scope);
        }
    }

    @Override
    public TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory) {
        return new VitessTrailingReader(new Keyspace(endpoint));
    }

    @Override
    public NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        try (Keyspace keyspace = new Keyspace(endpoint)) {
            return ShardRenames.find(keyspace, tables, start);
        }
    }

    @Override
    public ChunkReader openChunkReader() {
        return new MysqlChunkReader(new Keyspace(endpoint));
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        Keyspace keyspace = new Keyspace(endpoint);
        try {
            Session catalog = keyspace.openAny();
            return catalog.handTo("open the stream", () -> new VitessLogReader(keyspace, catalog, scope, start));
        } catch (RuntimeException e) {
            keyspace.close();
            throw e;
        }
    }

    @Override
    public FilterEvaluator openEvaluator() {
        try (Keyspace keyspace = new Keyspace(endpoint)) {
            return new MysqlFilterEvaluator(keyspace.openAny());
        }
    }

    @Override
    public RowLookup openLookup() {
        return new SnapshotLookup(openSearch());
    }

    @Override
    public SnapshotSource openSearch() {
        return new VitessSnapshots(new Keyspace(endpoint));
    }

    @Override
    public OneSnapshot openSnapshot(List<TablePlan> tables, int readers) {
        return MysqlOneSnapshot.open(new Keyspace(endpoint), tables);
    }

    @Override
    public SourceAdmin openAdmin() {
        return new VitessAdmin(new Keyspace(endpoint));
    }

    /** Reads every serving shard. */
    private static PlainDatabase openPlain(Endpoint endpoint) {
        Keyspace keyspace = new Keyspace(endpoint);
        return new PlainMysql(keyspace::sessions, keyspace::close);
    }
}
