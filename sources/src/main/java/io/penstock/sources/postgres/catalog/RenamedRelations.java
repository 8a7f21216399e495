package io.penstock.sources.postgres.catalog;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds renamed tables by their oids. The log goes by those too, so it needs none of their former names. */
public final class RenamedRelations {
    private static final String RENAMED = """
            SELECT t.place, n.nspname, c.relname
            FROM unnest(?::bigint[], ?::text[], ?::text[]) WITH ORDINALITY AS t(oid, schema, name, place)
            JOIN pg_class c ON c.oid = t.oid::oid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE NOT EXISTS (SELECT FROM pg_class old JOIN pg_namespace home ON home.oid = old.relnamespace
                WHERE home.nspname = t.schema AND old.relname = t.name AND old.relkind IN ('r', 'p'))
            """;

    private RenamedRelations() {}

    public static NewNames among(Session session, Map<TableName, TableRecord> tables, String notes)
            throws SQLException {
        Map<Long, Long> oids = new HashMap<>();
        CatalogFacts.parse(notes).forEach((subject, link) -> {
            if (subject.kind() == CatalogFacts.Kind.MEMBER && link.equals(CatalogComparison.ROOT_LINK)) {
                oids.put(subject.table(), subject.oid());
            }
        });
        List<TableName> names = List.copyOf(tables.keySet());
        Map<TableName, NewNames.Trail> trails = new HashMap<>();
        session.query(
                        RENAMED,
                        row -> Map.entry(
                                names.get(row.getInt(1) - 1), new TableName(row.getString(2), row.getString(3))),
                        names.stream()
                                .mapToLong(name -> oids.getOrDefault(
                                        requireNonNull(tables.get(name))
                                                .storedName(name)
                                                .id(),
                                        0L))
                                .toArray(),
                        names.stream().map(TableName::schema).toArray(String[]::new),
                        names.stream().map(TableName::name).toArray(String[]::new))
                .forEach(table -> trails.put(table.getKey(), new NewNames.Trail(table.getValue(), List.of())));
        return trails.isEmpty() ? NewNames.NONE : new NewNames(trails, PostgresPosition.now(session));
    }
}
