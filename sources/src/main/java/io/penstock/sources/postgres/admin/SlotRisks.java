package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.sources.postgres.log.Slot;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Words what the log that a slot keeps can do: fill the source's disk, or pass its limit and so end the slot. */
final class SlotRisks {
    private static final long GIGABYTE = 1L << 30;
    private static final long USUAL_LIMIT = 50 * GIGABYTE;

    private final Session session;

    SlotRisks(Session session) {
        this.session = session;
    }

    /** Returns the risks that follow from the server's settings, however the slot stands. */
    List<String> ofSettings() throws SQLException {
        List<String> warnings = new ArrayList<>();
        if (bytesOf("max_slot_wal_keep_size") < 0) {
            warnings.add(
                    "Warning: nothing limits the log that the slot keeps while the pipeline is stopped or behind, so it can fill the source's disk. Choose a limit that the disk can spare, and run these one at a time: "
                            + limitTo(USUAL_LIMIT));
        }
        // Postgres has had this setting since version 18.
        String idle = session.text("SELECT coalesce(current_setting('idle_replication_slot_timeout', true), '0')");
        if (!idle.equals("0")) {
            warnings.add(
                    "Warning: the source gives the slot up once the pipeline has been stopped for %s, and every table must then be copied again. To prevent that, run these one at a time: ALTER SYSTEM SET idle_replication_slot_timeout = 0; SELECT pg_reload_conf();"
                            .formatted(idle));
        }
        return warnings;
    }

    /** Warns once the slot has used half of its limit. Without a limit, it warns once the slot keeps more than the server would keep anyway. */
    Optional<String> of(Slot.State slot, String name) throws SQLException {
        Long kept = slot.retainedBytes();
        Long headroom = slot.headroomBytes();
        if (kept == null || slot.loss() != null) {
            return Optional.empty();
        } else if (headroom == null) {
            return kept <= bytesOf("max_wal_size")
                    ? Optional.empty()
                    : Optional.of(
                            "the slot %s keeps %s of log, and nothing limits that, so it can fill the source's disk. Let the pipeline catch up. To have the source give the slot up first, choose a limit that the disk can spare, and run these one at a time: %s"
                                    .formatted(name, size(kept), limitTo(Math.max(USUAL_LIMIT, 2 * kept))));
        }
        long limit = bytesOf("max_slot_wal_keep_size");
        return headroom > limit / 2
                ? Optional.empty()
                : Optional.of(
                        "the slot %s keeps %s of log. After %s more the source gives it up, and every table must be copied again. Let the pipeline catch up, or if the source's disk has room, run these one at a time: %s"
                                .formatted(
                                        name,
                                        size(kept),
                                        size(Math.max(0, headroom)),
                                        limitTo(2 * Math.max(limit, kept))));
    }

    private long bytesOf(String setting) throws SQLException {
        return Long.parseLong(session.text("SELECT pg_size_bytes(current_setting(?))", setting));
    }

    private static String limitTo(long bytes) {
        return "ALTER SYSTEM SET max_slot_wal_keep_size = '%sGB'; SELECT pg_reload_conf();"
                .formatted((bytes + GIGABYTE - 1) / GIGABYTE);
    }

    private static String size(long bytes) {
        return String.format(Locale.ROOT, "%,d MB", bytes / 1_000_000);
    }
}
