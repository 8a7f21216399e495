package io.penstock.sources.vitess.admin;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.structure.MysqlFeatures;
import io.penstock.dialects.mysql.structure.Sight;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.admin.CopyForecast;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.ValueCatalog;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.plan.MysqlPlanner;
import io.penstock.sources.mysql.shared.plan.MysqlValues;
import io.penstock.sources.mysql.shared.plan.UserTables;
import io.penstock.sources.mysql.shared.position.BinlogRetention;
import io.penstock.sources.mysql.shared.query.TableLocks;
import io.penstock.sources.mysql.shared.query.TableQuery;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.MovedTables;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.log.Pushdown;
import io.penstock.sources.vitess.log.StreamTable;
import io.penstock.sources.vitess.vstream.StreamRequest;
import io.penstock.sources.vitess.vstream.StreamSettings;
import io.penstock.sources.vitess.vstream.VStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and reports on a Vitess source. The pipeline makes nothing there, so there is nothing to remove. */
public final class VitessAdmin implements SourceAdmin {
    private static final Duration STREAM_WAIT = Duration.ofSeconds(30);
    private static final int FIRST_VERSION_WITH_LABELS = 20;

    private final Keyspace keyspace;

    public VitessAdmin(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    @Override
    public List<TableName> tables() {
        return UserTables.of(keyspace.sessions().get(0), false);
    }

    @Override
    public String sqlName(TableName table) {
        return MysqlSql.quote(table);
    }

    @Override
    public NameRules naming() {
        return UserTables.naming(keyspace.sessions().get(0));
    }

    @Override
    public List<TablePlan> plan(List<TableRequest> requests, Findings findings) {
        List<Session> sessions = keyspace.sessions();
        Session first = sessions.get(0);
        MysqlPlanner planner =
                new MysqlPlanner(first, requests.stream().map(this::unqualified).toList(), this::primaryVindex);
        int version = keyspace.majorVersion();
        boolean streamsNumbers = version > 0 && version < FIRST_VERSION_WITH_LABELS;
        List<TablePlan> plans = new ArrayList<>();
        for (TableRequest request : requests) {
            findings.attempt(
                    () -> {
                        MovedTables.requireNone(
                                sessions,
                                List.of(MysqlPlanner.nameOf(unqualified(request).name())));
                        TablePlan plan =
                                first.call("inspect " + request.name(), () -> planner.plan(unqualified(request)));
                        sessions.stream()
                                .skip(1)
                                .forEach(session -> session.run("inspect " + request.name(), () -> {
                                    SourceTable.requireAsPlanned(session, List.of(plan));
                                    TableQuery.namedKey(plan).requireUnique(session);
                                }));
                        if (streamsNumbers && !request.copyOnly()) {
                            IntStream.range(0, plan.source().columns().size())
                                    .filter(plan::needs)
                                    .forEach(place -> StreamTable.requireNoLabels(
                                            plan, plan.source().columns().get(place)));
                        }
                        plans.add(plan);
                    },
                    request::explain);
        }
        if (TableRequest.areOnce(requests)) {
            return plans;
        }
        List<TablePlan> followed =
                plans.stream().filter(plan -> !plan.copyOnly()).toList();
        // This finds the parents that the account may not read.
        findings.attempt(() -> links().unloggedCascades(followed));
        keyspace.checkShards(findings);
        findings.attempt(() -> tryStream(findings));
        return plans;
    }

    @Override
    public void checkFirstStart(Scope scope, boolean restart, Findings findings) {
        findings.note("Source: read the shards "
                + String.join(", ", keyspace.visible().byShard().keySet()));
    }

    /** Only the checkpoint knows from where the stream is needed. */
    @Override
    public void checkResume(Findings findings) {}

    /** No target is written through vtgate. */
    @Override
    public String identity(TablePlan table) {
        return keyspace.endpoint() + " " + table.name();
    }

    @Override
    public OptionalLong estimateRows(TablePlan table) {
        return OptionalLong.of(keyspace.sessions().stream()
                .mapToLong(session -> TableQuery.estimateRows(session, table))
                .sum());
    }

    @Override
    public Optional<String> logWarning(Duration unread) {
        return keyspace.sessions().stream()
                .flatMap(shard ->
                        shard.call("inspect the binlog", () -> new BinlogRetention(shard).warningAt(unread)).stream())
                .findFirst()
                .map(warning -> warning + " Run that on the mysqld of each tablet.");
    }

    @Override
    public Optional<CopyForecast> forecastCopy(List<TablePlan> tables) {
        return keyspace.sessions().stream()
                .flatMap(shard ->
                        shard
                                .call("inspect the binlog", () -> new BinlogRetention(shard).forecastCopy(tables))
                                .stream())
                .reduce(CopyForecast::plus);
    }

    @Override
    public Map<Long, List<Feature>> features(List<TablePlan> tables) {
        Session first = keyspace.sessions().get(0);
        Map<Long, List<Feature>> features = new HashMap<>(first.call(
                "read the indexes and constraints", () -> MysqlFeatures.read(first, tables, Sight.THROUGH_VTGATE)));
        tables.forEach(table -> features.computeIfPresent(
                table.id(), (id, found) -> ShardUniqueness.acrossShards(table, primaryVindex(table.name()), found)));
        tables.forEach(table -> features.computeIfPresent(table.id(), (id, found) -> withSequence(table, found)));
        return features;
    }

    /** To the application, a Vitess sequence is an AUTO_INCREMENT. */
    private List<Feature> withSequence(TablePlan table, List<Feature> features) {
        try {
            return keyspace.numberedColumn(table)
                    .map(column -> numbered(column, features))
                    .orElse(features);
        } catch (PenstockException e) {
            if (e.code().retryable()) {
                throw e;
            }
            Feature unknown = new Feature.Other(
                    "the counter that the VSchema may have for a column", "vtgate would not plan an insert");
            return Stream.concat(features.stream(), Stream.of(unknown)).toList();
        }
    }

    private static List<Feature> numbered(String column, List<Feature> features) {
        Feature counter = new Feature.Default(
                column,
                true,
                List.of(column),
                "AUTO_INCREMENT",
                List.of(),
                PortableDefault.of(PortableDefault.Kind.COUNTER));
        return Stream.concat(
                        features.stream()
                                .filter(feature -> !(feature instanceof Feature.Default value
                                        && value.column().equals(column))),
                        Stream.of(counter))
                .toList();
    }

    @Override
    public LinkCatalog links() {
        return new VitessLinks(keyspace);
    }

    @Override
    public ValueCatalog values() {
        return new MysqlValues(keyspace.sessions().get(0));
    }

    @Override
    public Position now() {
        return keyspace.now();
    }

    @Override
    public Status status() {
        Session first = keyspace.sessions().get(0);
        Optional<String> obstacle = keyspace.shards().stream()
                .flatMap(shard -> shard
                        .session()
                        .call("inspect the shard " + shard.name(), () -> TableLocks.obstacle(shard.session()))
                        .map(lock -> "on the shard %s, %s".formatted(shard.name(), lock))
                        .stream())
                .findFirst();
        return new Status(
                first.call("read the time", () -> MysqlCatalog.clock(first)), null, null, null, obstacle.orElse(null));
    }

    /** Looks at the primaries, and so gives the shortest of their times. */
    @Override
    public LogRetention logRetention(@Nullable Position ours) {
        List<Duration> expiries = new ArrayList<>();
        for (Keyspace.Shard shard : keyspace.shards()) {
            BinlogRetention binlog = new BinlogRetention(shard.session());
            GtidSet read =
                    ours == null ? null : ((VitessPosition) ours).byShard().get(shard.name());
            String action = "inspect the shard " + shard.name();
            if (read != null && shard.session().call(action, () -> binlog.hasPurgedBeyond(read))) {
                return new LogRetention(
                        "the shard %s has purged transactions that were not read yet".formatted(shard.name()),
                        null,
                        null,
                        Duration.ZERO);
            }
            shard.session()
                    .call(action, () -> Optional.ofNullable(binlog.expiry()))
                    .ifPresent(expiries::add);
        }
        return new LogRetention(
                null, expiries.stream().min(Comparator.naturalOrder()).orElse(null), null, Duration.ZERO);
    }

    @Override
    public List<String> remove() {
        return List.of();
    }

    @Override
    public void close() {
        keyspace.close();
    }

    private List<String> primaryVindex(TableName table) {
        if (!table.isInDefaultSchema()) {
            throw Refusals.unsupportedTable(table, "it is not in the keyspace that the URL names. Leave it out.");
        }
        return keyspace.primaryVindex(table);
    }

    /** A shard knows its database by another name than the keyspace's. */
    private TableRequest unqualified(TableRequest request) {
        Tokens name = Tokens.of(request.name());
        return name.size() == 3
                        && name.tableName("")
                                .schema()
                                .equals(keyspace.endpoint().database())
                ? request.named(MysqlSql.quote(name.at(2).text()))
                : request;
    }

    @Override
    public void describeLog(List<TablePlan> plans, Findings findings) {
        Session shard = keyspace.sessions().get(0);
        List<Cascade> cascades = shard.call("inspect the foreign keys", () -> CascadeFinder.find(shard, plans));
        int version = keyspace.majorVersion();
        for (TablePlan table :
                plans.stream().filter(plan -> plan.filter() != null).toList()) {
            Pushdown pushdown = Pushdown.of(table, version);
            if (cascades.stream()
                    .anyMatch(cascade ->
                            cascade.parent().name().equals(table.name().name()))) {
                findings.note(
                        "Stream of %s: nothing is pushed, since any of its rows can cascade".formatted(table.name()));
            } else if (mayHoldMaskedValue(table)) {
                findings.note("Stream of %s: pushed %s of a filter that may hold masked values"
                        .formatted(
                                table.name(),
                                pushdown.pushed().isEmpty()
                                        ? "nothing"
                                        : pushdown.kept().isEmpty() ? "all" : "part"));
            } else {
                findings.note("Stream of %s: pushed %s%s"
                        .formatted(
                                table.name(),
                                listed(pushdown.pushed()),
                                pushdown.kept().isEmpty() ? "" : "; not pushed " + listed(pushdown.kept())));
            }
        }
    }

    /** Where the masks could not be planned, any column may have one. */
    private static boolean mayHoldMaskedValue(TablePlan table) {
        return table.concealment().request() != null
                || table.concealment()
                        .hidesAnyOf(table.source()
                                .columnsAt(requireNonNull(table.filter()).inputs()));
    }

    private static String listed(List<String> terms) {
        return terms.isEmpty() ? "nothing" : String.join(" and ", terms);
    }

    /** The gRPC port has its own address, TLS and accounts, and must not turn out to be wrong only after the copy. */
    private void tryStream(Findings findings) {
        StreamSettings settings = new StreamSettings(keyspace.endpoint());
        settings.stallTimeout();
        StreamRequest request = new StreamRequest(
                keyspace.endpoint().database(),
                settings.tabletType(),
                keyspace.visible().byShard(),
                Map.of());
        List<String> lacking = keyspace.shardsWithout(settings.tabletTypeName());
        if (!lacking.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the stream of %s: the shard %s has no %s tablet. Add one, or choose another tablet-type."
                            .formatted(keyspace.endpoint(), lacking.get(0), settings.tabletTypeName()));
        }
        try (VStream stream = new VStream(settings, request)) {
            Deadline deadline = Deadline.after(STREAM_WAIT);
            while (stream.next().isEmpty()) {
                if (!deadline.pause()) {
                    throw new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot read the stream of %s: its gRPC port does not answer. Check grpc-port."
                                    .formatted(keyspace.endpoint()));
                }
            }
            findings.note(
                    "Connection to the source's gRPC port %d: %s".formatted(settings.port(), stream.protection()));
        }
    }
}
