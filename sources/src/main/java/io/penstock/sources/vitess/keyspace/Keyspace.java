package io.penstock.sources.vitess.keyspace;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.vitess.VitessConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.query.Shards;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A keyspace's serving shards, with a session on each. A reshard changes them at any moment, so they are listed anew each time. */
public final class Keyspace implements Shards {
    private static final String SETTINGS =
            "SELECT concat_ws(' ', @@global.binlog_format, @@global.binlog_row_image, nullif(@@global.binlog_row_value_options, ''))";
    private static final Pattern VERSION = Pattern.compile("Version: (\\d{1,3})");

    private static final Pattern SEQUENCED =
            Pattern.compile("\"AutoIncrement\": \"[^\"]*Values::[(\\[]*(?::vtg|INT64\\()?(\\d+)");

    private final Endpoint endpoint;
    private final Session vtgate;
    private final Charsets charsets;
    private final Map<String, Shard> open = new TreeMap<>();

    public record Shard(String name, Session session, LogHead head) {}

    /** A table's primary vindex. Two of the same type and parameters send equal values to the same shard. */
    public record Vindex(List<String> columns, String type, String parameters) {
        @Override
        public String toString() {
            return "%s (%s)".formatted(type, String.join(", ", columns));
        }
    }

    public Keyspace(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.vtgate = VitessConnector.keyspace(endpoint);
        this.charsets = Charsets.throughProxy(this::openAny);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public List<Shard> shards() {
        List<String> names = names();
        for (String gone :
                open.keySet().stream().filter(name -> !names.contains(name)).toList()) {
            requireNonNull(open.remove(gone)).session().close();
        }
        return names.stream()
                .map(name -> open.computeIfAbsent(name, this::connect))
                .toList();
    }

    @Override
    public List<Session> sessions() {
        return shards().stream().map(Shard::session).toList();
    }

    @Override
    public Charsets charsets() {
        return charsets;
    }

    /** Returns a session of the caller's own, for what any shard can answer. */
    public Session openAny() {
        return VitessConnector.shard(endpoint, names().get(0));
    }

    /** Returns a position that contains every transaction that a query could see before this call. */
    public VitessPosition now() {
        return now(shards());
    }

    public static VitessPosition now(List<Shard> shards) {
        return positionOf(shards, shard -> shard.head().now());
    }

    /** A query after this call sees every transaction in the result. */
    public VitessPosition visible() {
        return visible(shards());
    }

    public static VitessPosition visible(List<Shard> shards) {
        return positionOf(shards, shard -> shard.head().visible());
    }

    /** Returns whether a query after this call sees every transaction in the position. A shard that no longer serves has handed all of its rows on. */
    public boolean shows(VitessPosition position) {
        return visible().byShard().entrySet().stream()
                .allMatch(shard -> shard.getValue().contains(position.on(shard.getKey())));
    }

    /** Checks the tables on every shard. */
    public void requireAsPlanned(List<TablePlan> tables) {
        for (Session shard : sessions()) {
            shard.run("inspect the tables", () -> SourceTable.requireAsPlanned(shard, tables));
        }
    }

    /** A tablet's filter would take a column that is left out for NULL, and withhold the row without a sign. */
    public void checkShards(Findings findings) {
        for (Shard shard : shards()) {
            String settings = shard.session()
                    .call(
                            "read the settings of the shard " + shard.name(),
                            () -> shard.session().text(SETTINGS));
            if (!settings.equals("ROW FULL")) {
                findings.problem(
                        ErrorCode.SERVER_SETTING,
                        "Cannot read the stream of %s: the binlog of the shard %s is %s. Set binlog_format to ROW, binlog_row_image to FULL and binlog_row_value_options to nothing."
                                .formatted(endpoint, shard.name(), settings));
            }
        }
    }

    /** Returns the columns that decide which shard holds a row; none in an unsharded keyspace. */
    public List<String> primaryVindex(TableName table) {
        return shardedBy(table).map(Vindex::columns).orElse(List.of());
    }

    /** The result is empty in an unsharded keyspace. */
    public Optional<Vindex> shardedBy(TableName table) {
        if (!areRanges(names())) {
            return Optional.empty();
        }
        return Optional.of(
                vindexOf(table, vschemaTables())
                        .orElseThrow(
                                () -> Refusals.unusableKey(
                                        table,
                                        "it has no primary vindex, so every shard could hold the same row. Give it one, or leave it out.")));
    }

    /**
     * Outdates each table whose key may be on several of these shards, as after a keyspace is first sharded, or resharded by other
     * columns. The stream reaches new shards before vtgate lists them.
     */
    public void requireKeysUniqueAcross(Collection<String> shards, List<TablePlan> tables) {
        if (!areRanges(shards)) {
            return;
        }
        List<String> known = vschemaTables();
        Findings findings = new Findings();
        for (TablePlan table : tables) {
            List<Column> key = table.source().keyColumns();
            boolean unique = vindexOf(table.name(), known)
                    .filter(vindex -> vindex.columns().stream()
                            .allMatch(name -> key.stream()
                                    .anyMatch(column -> column.name().equalsIgnoreCase(name))))
                    .isPresent();
            if (!unique) {
                findings.problem(ScopeDefinition.schemaChanged(
                        table.name(), "its keyspace is now sharded by other columns than those of its key"));
            }
        }
        findings.throwAllProblems();
    }

    private static boolean areRanges(Collection<String> shards) {
        return shards.stream().anyMatch(name -> !name.equals("0") && !name.equals("-"));
    }

    /**
     * Returns the column that a sequence of the VSchema fills in. No statement shows those but the plan of an insert, which is not
     * run. Each column gets its place as its value, and the plan names the value that the sequence would replace.
     */
    public Optional<String> numberedColumn(TablePlan table) {
        List<String> columns = table.source().columns().stream()
                .filter(column -> column.generation() == null)
                .map(Column::name)
                .toList();
        String sql = "VEXPLAIN PLAN INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        MysqlSql.quote(table.name()),
                        columns.stream().map(MysqlSql::quote).collect(joining(", ")),
                        IntStream.rangeClosed(1, columns.size())
                                .mapToObj(Integer::toString)
                                .collect(joining(", ")));
        // The driver does not take this statement for a query.
        Matcher found = SEQUENCED.matcher(vtgate.call("plan an insert into " + table.name(), () -> {
            try (Statement statement = vtgate.connection().createStatement()) {
                statement.execute(sql);
                ResultSet plan = statement.getResultSet();
                return plan.next() ? plan.getString(1) : "";
            }
        }));
        return found.find() ? Optional.of(columns.get(Integer.parseInt(found.group(1)) - 1)) : Optional.empty();
    }

    private List<String> vschemaTables() {
        return vtgate.call("read the VSchema", () -> vtgate.queryAsIs("SHOW VSCHEMA TABLES", row -> row.getString(1)));
    }

    private Optional<Vindex> vindexOf(TableName table, List<String> vschemaTables) {
        if (!vschemaTables.contains(table.name())) {
            return Optional.empty();
        }
        return vtgate.call(
                "read the VSchema",
                () -> vtgate
                        .queryAsIs(
                                "SHOW VSCHEMA VINDEXES ON " + MysqlSql.quote(table),
                                row -> new Vindex(
                                        List.of(row.getString("Columns").split(", ", -1)),
                                        row.getString("Type"),
                                        row.getString("Params")))
                        .stream()
                        .findFirst());
    }

    /** Returns the serving shards that have no tablet of that type. A stream from them would only send heartbeats. */
    public List<String> shardsWithout(String tabletType) {
        List<String> having = vtgate.call(
                "list the tablets",
                () -> vtgate.queryAsIs(
                        "SHOW VITESS_TABLETS",
                        row -> row.getString("Keyspace").equals(endpoint.database())
                                        && row.getString("TabletType").equalsIgnoreCase(tabletType)
                                ? row.getString("Shard")
                                : ""));
        return names().stream().filter(name -> !having.contains(name)).toList();
    }

    /** Returns zero if vtgate does not say. */
    public int majorVersion() {
        Matcher version =
                VERSION.matcher(vtgate.call("read the version", () -> vtgate.text("SELECT @@version_comment")));
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }

    /** Drops the sessions after a failure, which may have left them unusable. */
    public void forgetSessions() {
        open.values().forEach(shard -> shard.session().close());
        open.clear();
    }

    @Override
    public void close() {
        forgetSessions();
        charsets.close();
        vtgate.close();
    }

    private List<String> names() {
        String prefix = endpoint.database() + "/";
        List<String> names =
                vtgate
                        .call("list the shards", () -> vtgate.queryAsIs("SHOW VITESS_SHARDS", row -> row.getString(1)))
                        .stream()
                        .filter(name -> name.startsWith(prefix))
                        .map(name -> name.substring(prefix.length()))
                        .toList();
        if (names.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "Cannot find a serving shard of %s. Check the keyspace's name in the URL.".formatted(endpoint));
        }
        return names;
    }

    private Shard connect(String name) {
        Session session = VitessConnector.shard(endpoint, name);
        return session.handTo("inspect the shard " + name, () -> new Shard(name, session, new LogHead(session)));
    }

    @FunctionalInterface
    private interface Reading {
        Position of(Shard shard) throws SQLException;
    }

    private static VitessPosition positionOf(List<Shard> shards, Reading reading) {
        SortedMap<String, GtidSet> byShard = new TreeMap<>();
        shards.forEach(shard -> byShard.put(shard.name(), gtidsOf(shard, reading)));
        return new VitessPosition(byShard);
    }

    /** These queries never change and touch no row, so an error that vtgate has no number for is about a shard that is restarting. */
    private static GtidSet gtidsOf(Shard shard, Reading reading) {
        String action = "read the position of the shard " + shard.name();
        try {
            return LogHead.gtidsOf(reading.of(shard));
        } catch (SQLException e) {
            throw MysqlErrors.is(e, MysqlErrors.UNKNOWN_ERROR)
                    ? new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot %s of %s: %s. Check its tablets."
                                    .formatted(action, shard.session().endpoint(), MysqlErrors.serverWords(e)),
                            e)
                    : shard.session().failure(action, e);
        }
    }
}
