package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.Position;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables whose events matter: those of the scope, and those whose changes can cascade to them. Names come with their databases. */
public final class Captured {
    private final Session session;
    private final Session.Work<Position> now;
    private final Scope scope;
    private final boolean foldsNames;
    private final Map<TableName, TablePlan> plans = new HashMap<>();
    private final Map<TablePlan, SourceTable> described = new HashMap<>();
    private final Set<Cascade> cascades;
    // The catalog is newer than the log. What it said holds alone only once the log has passed the moment when it said
    // so.
    private List<Cascade> newestCascades = List.of();
    private @Nullable Position newestFrom;

    public Captured(Session session, Session.Work<Position> now, Scope scope, List<Cascade> stored)
            throws SQLException {
        this.session = session;
        this.now = now;
        this.scope = scope;
        this.foldsNames = MysqlCatalog.foldsNames(session);
        this.cascades = new LinkedHashSet<>(stored);
        String database = MysqlCatalog.database(session);
        scope.tables().forEach(table -> plans.put(fold(table.name().qualified(database)), table));
        findCascades();
    }

    public @Nullable TablePlan plan(TableName table) {
        return plans.get(fold(table));
    }

    /** Any one of the scope's tables in that database. */
    Optional<TablePlan> anyIn(String database) {
        String schema = fold(new TableName(database, "")).schema();
        return plans.entrySet().stream()
                .filter(table -> table.getKey().schema().equals(schema))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Reads the catalog, and refuses a table that is no longer as it was planned. */
    SourceTable describeAnew(TablePlan table) {
        described.remove(table);
        return describe(table);
    }

    public SourceTable describe(TablePlan table) {
        return described.computeIfAbsent(
                table,
                unknown -> session.call("inspect " + table.name(), () -> SourceTable.requireAsPlanned(session, table)));
    }

    public List<Cascade> cascades() {
        return List.copyOf(cascades);
    }

    public List<Cascade> cascadesFrom(TableName parent) {
        return cascades.stream()
                .filter(cascade -> fold(cascade.parent()).equals(fold(parent)))
                .toList();
    }

    /** After DDL that can have changed them. */
    void findCascades() {
        session.run("inspect the foreign keys", () -> {
            newestCascades = CascadeFinder.find(session, scope.tables());
            cascades.addAll(newestCascades);
            newestFrom = cascades.size() == newestCascades.size() ? null : now.run();
        });
    }

    /** Returns whether the cascades have changed. */
    public boolean passed(Position position) {
        if (newestFrom == null || !position.contains(newestFrom)) {
            return false;
        }
        newestFrom = null;
        return cascades.retainAll(newestCascades);
    }

    private TableName fold(TableName table) {
        return foldsNames
                ? new TableName(
                        table.schema().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT))
                : table;
    }
}
