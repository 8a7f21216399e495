package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.log.Slot;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells whether a stored position was read from this database. A position names only the cluster, which has many. */
final class OriginCheck {
    private OriginCheck() {}

    static boolean mayHaveGiven(Session session, String slotName, String position, @Nullable String notes)
            throws SQLException {
        Optional<Slot.State> slot = new Slot(session, slotName).state();
        if (slot.filter(Slot.State::ours).isPresent()) {
            return true;
        } else if (!position.startsWith("postgres-") || !mayBeOfCluster(session, position)) {
            return false;
        }
        // A cluster numbers the tables of all its databases from one counter.
        long[] tables = notes == null ? new long[0] : tablesIn(notes);
        if (session.holds("SELECT EXISTS (SELECT FROM pg_class WHERE oid::bigint = ANY (?))", tables)) {
            return true;
        }
        // The tables may have been made again since, unless the slot shows that the source is another database.
        return slot.isEmpty()
                && (tables.length == 0
                        || session.holds("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", slotName));
    }

    private static boolean mayBeOfCluster(Session session, String position) throws SQLException {
        return !session.holds("SELECT has_function_privilege('pg_catalog.pg_control_system()', 'EXECUTE')")
                || session.text("SELECT system_identifier FROM pg_catalog.pg_control_system()")
                        .equals(PostgresPosition.parse(position).systemId());
    }

    private static long[] tablesIn(String notes) {
        return CatalogFacts.parse(notes).keySet().stream()
                .filter(subject -> subject.kind() == CatalogFacts.Kind.MEMBER)
                .mapToLong(CatalogFacts.Subject::oid)
                .toArray();
    }
}
