package io.penstock.dialects.postgres.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresFeatures;
import io.penstock.dialects.postgres.structure.GivenTables.Table;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Partition;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Reads the partitions of tables, and what each has that its table has not. */
final class PartitionFeatures {
    static final String INDEX_NAME = "name of the index";

    private static final String INHERITED = """
            SELECT t.oid, relname::text FROM t JOIN pg_index ON indrelid = t.oid JOIN pg_class c ON c.oid = indexrelid AND relispartition
            UNION ALL SELECT t.oid, conname::text FROM t JOIN pg_constraint ON conrelid = t.oid AND (coninhcount > 0 OR conparentid <> 0)
            """;

    // A table's index brings one to each partition. Those that the target might call otherwise are renamed.
    private static final String RENAMED_INDEXES = """
            SELECT t.oid, c.relname, whole.relname, format('DO %L', format($$BEGIN
                EXECUTE coalesce((SELECT format('ALTER INDEX %%s RENAME TO %%I', indexrelid::regclass, %1$L)
                  FROM pg_partition_tree(%2$L::regclass) JOIN pg_index ON indexrelid = relid JOIN pg_class c ON c.oid = relid
                  WHERE indrelid = %3$L::regclass AND relname <> %1$L), 'SELECT'); END$$, c.relname, whole.oid::regclass, t.oid::regclass))
            FROM t JOIN pg_class p ON p.oid = t.oid AND t.oid <> t.root JOIN pg_index i ON indrelid = t.oid
            JOIN pg_class c ON c.oid = indexrelid AND c.relispartition JOIN pg_class whole ON whole.oid = pg_partition_root(c.oid)
            WHERE c.relname::text <> p.relname::text || CASE WHEN indisprimary THEN '_pkey'
              ELSE (SELECT string_agg('_' || attname::text, '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid)
                || CASE WHEN indisexclusion THEN '_excl' WHEN EXISTS (SELECT FROM pg_constraint WHERE conindid = c.oid AND contype = 'u') THEN '_key' ELSE '_idx' END END
              OR (NOT indisprimary AND EXISTS (SELECT FROM pg_attribute own WHERE attrelid = c.oid AND NOT EXISTS (
                SELECT FROM pg_attribute a WHERE a.attrelid = t.oid AND a.attnum = indkey[own.attnum - 1] AND a.attname = own.attname)))
            ORDER BY 2
            """;

    private record Name(long partition, String name) {}

    private record IndexName(long partition, String name, String whole, String sql) {}

    private final Session session;
    private final GivenTables tables;
    private final List<Table> partitions;

    PartitionFeatures(Session session, GivenTables tables) {
        this.session = session;
        this.tables = tables;
        this.partitions = tables.all().stream().filter(Table::isPartition).toList();
    }

    /** Gives each partition with the id of its table. */
    void forEachPartition(BiConsumer<Long, Feature> taker) {
        partitions.forEach(partition -> taker.accept(idOf(partition), tables.partition(partition)));
    }

    /** @param wholes the features of the tables themselves */
    void forEachPart(Map<Long, List<Feature>> wholes, BiConsumer<Long, Feature> taker) throws SQLException {
        if (partitions.isEmpty()) {
            return;
        }
        Set<Name> inherited = new HashSet<>(session.query(
                GivenTables.WITH + INHERITED, row -> new Name(row.getLong(1), row.getString(2)), tables.parameters()));
        List<List<Feature>> all = PostgresFeatures.ofRelations(
                session,
                partitions.stream()
                        .map(partition -> requireNonNull(partition.plan()))
                        .toList(),
                partitions.stream().map(Table::name).toList());
        for (int place = 0; place < partitions.size(); place++) {
            Table partition = partitions.get(place);
            for (Feature feature : all.get(place)) {
                if (isOwn(partition, feature, inherited, wholes.getOrDefault(idOf(partition), List.of()))) {
                    taker.accept(idOf(partition), new Partition.Part(tables.partition(partition), feature));
                }
            }
        }
        for (IndexName index : session.query(
                GivenTables.WITH + RENAMED_INDEXES,
                row -> new IndexName(row.getLong(1), row.getString(2), row.getString(3), row.getString(4)),
                tables.parameters())) {
            Table partition = tables.at(index.partition());
            if (partition != null && partition.isPartition()) {
                taker.accept(idOf(partition), naming(partition, index));
            }
        }
    }

    private Feature naming(Table partition, IndexName index) {
        return new Feature.Worded(
                INDEX_NAME,
                index.name(),
                Feature.Timing.ONCE_LIVE,
                new Feature.Statements(index.sql(), index.sql(), Feature.Statements.NOTHING, "", null),
                List.of(),
                List.of(),
                List.of(
                        tables.partition(partition).id(),
                        "the index " + index.whole(),
                        "exclusion constraint " + index.whole()),
                true);
    }

    private static boolean isOwn(Table partition, Feature feature, Set<Name> inherited, List<Feature> ofWhole) {
        if (feature instanceof Feature.Index index) {
            return !inherited.contains(new Name(partition.oid(), index.name()));
        } else if (feature instanceof Feature.Check check) {
            return !inherited.contains(new Name(partition.oid(), check.name()));
        } else if (feature instanceof Feature.ForeignKey key) {
            return !inherited.contains(new Name(partition.oid(), key.name()));
        } else if (feature instanceof Feature.Default value && !value.sql().startsWith("SET DEFAULT")) {
            // An identity column is its table's.
            return false;
        }
        return (feature instanceof Feature.Default
                        || feature instanceof Feature.NotNull
                        || feature instanceof Feature.Other)
                && ofWhole.stream().noneMatch(whole -> whole.definition().equals(feature.definition()));
    }

    private static long idOf(Table partition) {
        return requireNonNull(partition.plan()).id();
    }
}
