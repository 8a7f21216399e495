package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.sinks.engine.ChangeWatch;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The cutover's part of its watch. */
final class SqlChangeWatch implements ChangeWatch {
    private static final String READING = "read which rows have changed";
    private static final long BYTES_PER_READ = 2L << 20;

    private final TargetDatabase database;
    private final Session session;
    private final ChangesTable table;
    private final String lineage;
    private final long id = ThreadLocalRandom.current().nextLong();
    private long readBytes;

    /** The job looks for a watch only once there is an audit row, so the two are made together. */
    SqlChangeWatch(TargetDatabase database, String lineage, Map<String, List<String>> keptColumns) throws SQLException {
        this.database = database;
        this.session = database.session();
        this.table = new ChangesTable(database);
        this.lineage = lineage;
        table.createIfMissing();
        new AuditTable(database).change(lineage, () -> table.begin(id, keptColumns));
    }

    @Override
    public boolean isHeard() {
        return session.call(READING, () -> {
            long epoch =
                    database.progress().read().map(stored -> stored.epoch()).orElse(Long.MAX_VALUE);
            return own().filter(watch -> watch.heardEpoch() >= epoch).isPresent();
        });
    }

    @Override
    public Optional<String> loss() {
        Optional<ChangesTable.Watch> watch = session.call(READING, this::own);
        return watch.isEmpty()
                ? Optional.of("another cutover has begun")
                : watch.filter(ChangesTable.Watch::isFull).map(full -> "too many rows have changed to keep their keys");
    }

    @Override
    public void read(BooleanSupplier hasBeenLive, Consumer<List<Written>> notes) {
        long end = usedBytes();
        if (readBytes >= end || !hasBeenLive.getAsBoolean()) {
            return;
        }
        while (readBytes < end) {
            long from = readBytes;
            long to = Math.min(end, from + BYTES_PER_READ);
            notes.accept(session.call(READING, () -> table.read(id, from, to)));
            readBytes = to;
        }
    }

    @Override
    public boolean hasUnread() {
        return usedBytes() > readBytes;
    }

    @Override
    public void close() {
        session.run(
                "end the watch for changed rows", () -> new AuditTable(database).change(lineage, () -> table.end(id)));
    }

    private long usedBytes() {
        return session.call(READING, this::own)
                .map(ChangesTable.Watch::usedBytes)
                .orElse(0L);
    }

    private Optional<ChangesTable.Watch> own() throws SQLException {
        return table.watch().filter(watch -> watch.id() == id);
    }
}
