package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.UniqueIndex;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.postgres.table.FullIdentity;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds a table's key, and makes sure that the log identifies rows by it. */
final class KeyChooser {
    private static final String LEAVES = """
            SELECT c.oid, n.nspname, c.relname, c.relreplident FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind = 'r' AND c.oid = ANY ((SELECT ?::oid) || ARRAY(SELECT relid::oid FROM pg_partition_tree(?::oid)))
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

    /** @param enforced whether an index keeps it unique */
    record Key(List<Integer> places, boolean enforced) {
        static final Key NONE = new Key(List.of(), true);
    }

    /** Finds a key for a table that is only copied, of which the log need not tell anything. */
    Key anyOrNone() throws SQLException {
        return candidates().stream()
                .findFirst()
                .map(key -> new Key(placesOf(key), true))
                .orElse(Key.NONE);
    }

    /** Without named columns, the table's own key is chosen. */
    Key choose(List<String> named) throws SQLException {
        Optional<UniqueIndex> enforced = candidates().stream()
                .filter(index -> named.isEmpty()
                        || (index.immediate() && Set.copyOf(index.columns()).equals(Set.copyOf(named))))
                .findFirst();
        if (enforced.isEmpty() && named.isEmpty()) {
            throw unusable(Refusals.NO_KEY);
        }
        UniqueIndex key = enforced.orElseGet(
                () -> new UniqueIndex("(" + String.join(", ", named) + ")", false, false, true, named));
        List<Integer> places = placesOf(key);
        if (!key.immediate()) {
            throw unusable("its key %s is deferrable, so two rows can share it for a while. Make it NOT DEFERRABLE."
                    .formatted(key.name()));
        }
        if (places.stream().anyMatch(place -> attributes.get(place).column().generation() != null)) {
            throw unusable(
                    "its key %s has a generated column, which the log leaves out. Give it a key of plain columns."
                            .formatted(key.name()));
        }

        for (Leaf leaf : session.query(
                LEAVES,
                row -> new Leaf(row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getString(4)),
                oid,
                oid)) {
            if (enforced.isPresent()) {
                requireIdentity(leaf, key);
            } else {
                requireWholeOldRows(leaf);
            }
        }
        return new Key(places, enforced.isPresent());
    }

    private List<UniqueIndex> candidates() throws SQLException {
        return PostgresCatalog.uniqueIndexes(session, oid).stream()
                .filter(index -> placesOf(index).stream()
                        .noneMatch(place -> attributes.get(place).column().nullable()))
                .toList();
    }

    private List<Integer> placesOf(UniqueIndex index) {
        List<String> names =
                attributes.stream().map(attribute -> attribute.column().name()).toList();
        return index.columns().stream().map(names::indexOf).distinct().toList();
    }

    /** Only the old row says whether a change is to the one that matches, or to another with its key. */
    private void requireWholeOldRows(Leaf leaf) throws SQLException {
        if (attributes.stream().anyMatch(PostgresCatalog.Attribute::virtual)) {
            throw unusable(
                    "its key needs a full replica identity, with which a virtual column would make its updates fail. Add a primary key.");
        } else if (!leaf.identity().equals("f")) {
            throw FullIdentity.advise(
                    session,
                    leaf.name(),
                    "Cannot follow %s: no NOT NULL unique index has its key, so its replica identity must be FULL for the log to say which row changed."
                            .formatted(leaf.name()));
        }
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

    private PenstockException wrongIdentity(Leaf leaf, UniqueIndex key, String evidence) throws SQLException {
        // A partition has an index of its own for its table's.
        String index = PostgresCatalog.uniqueIndexes(session, leaf.oid()).stream()
                .filter(own -> own.immediate() && own.columns().equals(key.columns()))
                .map(UniqueIndex::name)
                .findFirst()
                .orElse(key.name());
        return PenstockException.fixable(
                ErrorCode.NO_USABLE_KEY,
                "Cannot follow %s: its replica identity %s.".formatted(leaf.name(), evidence),
                "ALTER TABLE %s REPLICA IDENTITY %s;"
                        .formatted(
                                PostgresSql.quote(leaf.name()),
                                key.primary() ? "DEFAULT" : "USING INDEX " + PostgresSql.quote(index)));
    }

    private PenstockException unusable(String evidenceAndRemedy) {
        return Refusals.unusableKey(table, evidenceAndRemedy);
    }
}
