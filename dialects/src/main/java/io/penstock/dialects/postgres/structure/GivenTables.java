package io.penstock.dialects.postgres.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.structure.Partition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables whose structure is read, with their partitions, among all the tables of their database. */
final class GivenTables {
    /** Begins a query. The relation {@code t} has each table and partition, with its table's oid and place among the given. */
    static final String WITH = """
            WITH RECURSIVE t(oid, root, n) AS (
              SELECT root, root, n FROM unnest(?::text[]) WITH ORDINALITY AS given(name, n), CAST(to_regclass(name) AS oid) AS root
              UNION ALL SELECT c.oid, root, n FROM t JOIN pg_inherits ON inhparent = t.oid JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            """;

    // A partition that is given as a table of its own counts as that.
    private static final String ALL = """
            SELECT c.oid, nspname, relname, t.n, coalesce(inhparent, 0) AS parent,
              CASE WHEN t.oid <> t.root THEN pg_get_expr(relpartbound, 0) END AS bound,
              CASE WHEN t.oid IS NOT NULL AND relkind = 'p' THEN pg_get_partkeydef(c.oid) END AS key,
              coalesce((SELECT concat(partstrat, partattrs) FROM pg_partitioned_table WHERE partrelid = t.oid), '') AS layout,
              ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = t.root AND attnum > 0 AND NOT attisdropped) AS columns
            FROM pg_class c JOIN pg_namespace ns ON ns.oid = relnamespace LEFT JOIN t ON t.oid = c.oid
            LEFT JOIN pg_inherits ON inhrelid = c.oid AND t.oid <> t.root
            WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'f') AND relpersistence <> 't' ORDER BY nspname, relname, parent DESC
            """;

    /**
     * A table or a partition.
     *
     * @param plan of the given table that it is, or is a partition of; null for any other
     * @param parent 0 unless it is a partition of a given table, as is needed for the bound too
     * @param key by which it is partitioned, if it has a plan
     * @param layout tells keys apart, whatever their columns are called
     * @param columns none unless it has a plan
     */
    record Table(
            long oid,
            TableName name,
            @Nullable TablePlan plan,
            long parent,
            @Nullable String bound,
            @Nullable String key,
            String layout,
            List<String> columns) {
        boolean isPartition() {
            return parent != 0;
        }

        /** Returns the name under which the pipeline knows its rows. */
        TableName wholeName() {
            return plan == null ? name : plan.name();
        }
    }

    private final String[] names;
    private final Map<Long, Table> byOid = new LinkedHashMap<>();

    GivenTables(Session session, List<TablePlan> plans) throws SQLException {
        this.names = plans.stream().map(TablePlan::name).map(PostgresSql::quote).toArray(String[]::new);
        session.query(
                        WITH + ALL,
                        row -> new Table(
                                row.getLong("oid"),
                                new TableName(row.getString("nspname"), row.getString("relname")),
                                row.getInt("n") == 0 ? null : plans.get(row.getInt("n") - 1),
                                row.getLong("parent"),
                                row.getString("bound"),
                                row.getString("key"),
                                row.getString("layout"),
                                List.of((String[]) row.getArray("columns").getArray())),
                        (Object) names)
                .forEach(table -> byOid.put(table.oid(), table));
    }

    /** Returns the parameters of a query that begins with {@link #WITH}. */
    Object[] parameters() {
        return new Object[] {names};
    }

    Collection<Table> all() {
        return byOid.values();
    }

    /** Returns null for anything but a table. */
    @Nullable
    Table at(long oid) {
        return byOid.get(oid);
    }

    @Nullable
    Table at(CatalogEntry.Address address) {
        return address.catalog().equals("pg_class") ? at(address.oid()) : null;
    }

    /** The server words nothing for what has been dropped since the query began, and the next read finds it gone. */
    Partition partition(Table table) {
        List<Partition.Place> path = new ArrayList<>();
        for (Table part = table; part.isPartition(); ) {
            Table parent = requireNonNull(at(part.parent()));
            path.add(
                    0,
                    new Partition.Place(
                            part.name(), String.valueOf(parent.key()), String.valueOf(part.bound()), part.layout()));
            part = parent;
        }
        return new Partition(path, table.key());
    }
}
