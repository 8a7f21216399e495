package io.penstock.sources.postgres.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The relations by which a publication should list a table. That is the table itself, unless it is partitioned and its key is not its
 * primary key. A new partition of such a table has no replica identity, and the application could not update it once it was published.
 * So its partitions are listed one by one, each only when it has an identity.
 */
final class Listing {
    private static final String PARTITIONS = """
            SELECT t.id, leaf.oid::bigint, n.nspname, leaf.relname,
              leaf.relreplident = 'f' OR EXISTS (SELECT FROM pg_index WHERE indrelid = leaf.oid AND indisvalid
                AND CASE leaf.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END)
            FROM unnest(?::bigint[], ?::text[], ?::text[]) AS t(id, name, key)
            JOIN pg_class c ON c.oid = to_regclass(t.name) AND c.relkind = 'p'
            LEFT JOIN pg_class leaf ON leaf.relkind = 'r' AND leaf.oid IN (SELECT relid FROM pg_partition_tree(c.oid))
            LEFT JOIN pg_namespace n ON n.oid = leaf.relnamespace
            WHERE NOT EXISTS (SELECT FROM pg_index i, LATERAL (SELECT ARRAY(SELECT attname::text FROM pg_attribute
                WHERE attrelid = c.oid AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]))) AS primary_key(columns)
              WHERE i.indrelid = c.oid AND i.indisprimary AND columns <@ t.key::text[] AND columns @> t.key::text[])
            ORDER BY 1, 2
            """;

    private record Partition(long oid, TableName name, boolean hasIdentity) {}

    private final Map<Long, List<Partition>> byTable = new HashMap<>();

    Listing(Session session, List<TablePlan> tables) throws SQLException {
        session.query(
                        PARTITIONS,
                        row -> Map.entry(
                                row.getLong(1),
                                row.getLong(2) == 0
                                        ? List.<Partition>of()
                                        : List.of(new Partition(
                                                row.getLong(2),
                                                new TableName(row.getString(3), row.getString(4)),
                                                row.getBoolean(5)))),
                        tables.stream().mapToLong(TablePlan::id).toArray(),
                        tables.stream()
                                .map(table -> PostgresSql.quote(table.name()))
                                .toArray(String[]::new),
                        tables.stream().map(CatalogFacts::keyAsArray).toArray(String[]::new))
                .forEach(found -> byTable.computeIfAbsent(found.getKey(), table -> new ArrayList<>())
                        .addAll(found.getValue()));
    }

    /** Returns whether these facts show every one of its partitions as listed, for a table that is listed so. */
    boolean hasEveryPartition(TablePlan table, Map<Subject, String> facts) {
        List<Partition> partitions = byTable.get(table.id());
        return partitions != null && partitions.stream().allMatch(partition -> isListed(table, partition, facts));
    }

    /** Returns the quoted names, without the partitions that the facts show as listed already. */
    List<String> relations(List<TablePlan> tables, Map<Subject, String> facts) {
        List<TableName> names = new ArrayList<>();
        for (TablePlan table : tables) {
            List<Partition> partitions = byTable.get(table.id());
            if (partitions == null) {
                names.add(table.name());
            } else {
                partitions.stream()
                        .filter(partition -> partition.hasIdentity() && !isListed(table, partition, facts))
                        .forEach(partition -> names.add(partition.name()));
            }
        }
        return names.stream().map(PostgresSql::quote).toList();
    }

    private static boolean isListed(TablePlan table, Partition partition, Map<Subject, String> facts) {
        return facts.containsKey(new Subject(Kind.PUBLISHED_PARTITION, table.id(), partition.oid()));
    }
}
