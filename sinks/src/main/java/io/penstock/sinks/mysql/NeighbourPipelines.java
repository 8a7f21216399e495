package io.penstock.sinks.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.scope.OtherNames;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The pipelines whose URLs name other databases of the server. Other names on the target can lead their tables into ours, or ours into theirs. */
final class NeighbourPipelines {
    private static final String DATABASES =
            "SELECT table_schema FROM information_schema.tables WHERE table_name = ? AND table_schema <> database()";
    private static final int TRIES = 3;

    private NeighbourPipelines() {}

    /**
     * Returns the tables of each, as this session would name them.
     *
     * @param written the other databases that we write to
     */
    static Map<String, Set<TableName>> tablesOf(Session session, Grants grants, String progress, Set<String> written)
            throws SQLException {
        for (int tries = 1; ; tries++) {
            try {
                return read(session, grants, progress, written);
            } catch (SQLException e) {
                // One of those databases may just have been dropped.
                if (tries == TRIES || !String.valueOf(e.getSQLState()).startsWith("42")) {
                    throw e;
                }
            }
        }
    }

    private static Map<String, Set<TableName>> read(
            Session session, Grants grants, String progress, Set<String> written) throws SQLException {
        List<String> databases = session.texts(DATABASES, progress).stream()
                .filter(database -> grants.has("SELECT", new TableName(database, progress)))
                .toList();
        Map<String, Set<TableName>> tables = new TreeMap<>();
        if (databases.isEmpty()) {
            return tables;
        }
        List<String> queries = new ArrayList<>();
        for (String database : databases) {
            queries.add("SELECT %d, name, definition FROM %s%s"
                    .formatted(
                            queries.size(),
                            MysqlSql.quote(new TableName(database, progress)),
                            written.contains(database)
                                    ? ""
                                    : " WHERE locate('%s', definition) > 0".formatted(OtherNames.TARGET)));
        }
        String own = session.endpoint().database();
        session.queryAsIs(String.join(" UNION ALL ", queries), row -> {
                    String database = databases.get(row.getInt(1));
                    return Map.entry(
                            "%s, whose URL names %s,".formatted(row.getString(2), database),
                            ScopeDefinition.parse(row.getString(3)).targetNames().stream()
                                    .map(table -> table.relativeTo(TableName.PUBLIC)
                                            .qualified(database)
                                            .relativeTo(own)
                                            .qualified(TableName.PUBLIC))
                                    .collect(Collectors.toSet()));
                })
                .forEach(pipeline -> tables.put(pipeline.getKey(), pipeline.getValue()));
        return tables;
    }
}
