package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.UniqueIndex;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.Refusals;
import java.sql.SQLException;
import java.util.List;

/** Finds a table's key, and makes sure that the log identifies rows by it. */
final class KeyChooser {
    private static final String LEAVES = """
            SELECT c.oid, n.nspname, c.relname, c.relreplident FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind = 'r' AND c.oid IN (SELECT ?::oid UNION SELECT relid FROM pg_partition_tree(?::oid))
            """;

    private record Leaf(long oid, TableName name, String identity) {}

    private final Session session;
    private final TableName table;
    private final long oid;
    private final List<PostgresCatalog.Attribute> attributes;

    KeyChooser(Session session, TableName table, long oid, List<PostgresCatalog.Attribute> attributes) {
        this.session = session;
        this.table = table;
        this.oid = oid;
        this.attributes = attributes;
    }

    /** The places of the key's columns. */
    List<Integer> choose(boolean partitioned) throws SQLException {
        List<String> names =
                attributes.stream().map(attribute -> attribute.column().name()).toList();
        UniqueIndex key = PostgresCatalog.uniqueIndexes(session, oid).stream()
                .filter(index -> index.columns().stream()
                        .noneMatch(name ->
                                attributes.get(names.indexOf(name)).column().nullable()))
                .findFirst()
                .orElseThrow(() -> unusable(Refusals.NO_KEY));
        List<Integer> places =
                key.columns().stream().map(names::indexOf).distinct().toList();
        if (!key.immediate()) {
            throw unusable("its key %s is deferrable, so two rows can share it for a while. Make it NOT DEFERRABLE."
                    .formatted(key.name()));
        }
        if (places.stream().anyMatch(place -> attributes.get(place).column().generation() != null)) {
            throw unusable(
                    "its key %s has a generated column, which the log leaves out. Give it a key of plain columns."
                            .formatted(key.name()));
        }
        if (partitioned && !key.primary()) {
            throw unusable(
                    "it is partitioned and has no primary key, so once it is published, updates of new partitions would fail. Add one.");
        }
        for (Leaf leaf : session.query(
                LEAVES,
                row -> new Leaf(row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getString(4)),
                oid,
                oid)) {
            requireIdentity(leaf, key);
        }
        return places;
    }

    /** Publishing a table without an identity would also make the application's own updates and deletes fail. */
    private void requireIdentity(Leaf leaf, UniqueIndex key) throws SQLException {
        if (leaf.identity().equals("f")) {
            if (attributes.stream().anyMatch(PostgresCatalog.Attribute::virtual)) {
                throw wrongIdentity(
                        leaf,
                        key,
                        "is FULL and takes in a virtual column, so publishing it would make its updates fail");
            }
            return;
        }
        boolean covered = PostgresCatalog.uniqueIndexes(session, leaf.oid()).stream()
                .filter(index -> leaf.identity().equals("d")
                        ? index.primary()
                        : leaf.identity().equals("i") && index.replicaIdentity())
                .anyMatch(index -> index.columns().containsAll(key.columns()));
        if (!covered) {
            throw wrongIdentity(
                    leaf,
                    key,
                    "does not cover its key (%s), so the log would not say which row changed"
                            .formatted(String.join(", ", key.columns())));
        }
    }

    private PenstockException wrongIdentity(Leaf leaf, UniqueIndex key, String evidence) {
        return PenstockException.fixable(
                ErrorCode.NO_USABLE_KEY,
                "Cannot follow %s: its replica identity %s.".formatted(leaf.name(), evidence),
                "ALTER TABLE %s REPLICA IDENTITY %s;"
                        .formatted(
                                PostgresSql.quote(leaf.name()),
                                key.primary() ? "DEFAULT" : "USING INDEX " + PostgresSql.quote(key.name())));
    }

    private PenstockException unusable(String evidenceAndRemedy) {
        return Refusals.unusableKey(table, evidenceAndRemedy);
    }
}
