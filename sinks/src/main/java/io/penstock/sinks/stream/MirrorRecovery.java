package io.penstock.sinks.stream;

import io.penstock.backup.manifest.Json;
import io.penstock.sinks.stream.mirror.Mirror;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamProgress;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a mirror level with its stream, from the stream's own events. */
record MirrorRecovery(EventStream stream, Mirror mirror) {
    private static final Logger LOG = LoggerFactory.getLogger(MirrorRecovery.class);

    /**
     * A channel of which too little can be known is noted as holding no copy, which has its table copied again.
     *
     * @param storeNotes makes such a change last, before the mirror can pass for level
     */
    void run(StreamProgress.Commit last, Map<String, ChannelNote> notes, Runnable storeNotes) {
        Map<String, Long> ids = new HashMap<>();
        notes.forEach((channel, note) -> ids.compute(channel, (name, none) -> note.isReady() ? note.id() : null));
        Set<Long> wanted = Set.copyOf(ids.values());
        mirror.channels().stream().filter(id -> !wanted.contains(id)).forEach(mirror::drop);
        Optional<StreamProgress.Commit> reached = reached();
        boolean isLevel = reached.equals(Optional.of(last));
        if (!isLevel) {
            readOn(
                    ids,
                    reached.filter(own -> own.stream().equals(last.stream())
                            && own.number() < last.number()
                            && own.place() <= last.place()));
        }
        Map<String, Long> missing = new HashMap<>(ids);
        missing.values().removeAll(mirror.channels());
        try (EventStream.Reader whole =
                stream.read(missing.keySet(), EventStream.START).orElse(null)) {
            Map<String, ChannelNote> before = Map.copyOf(notes);
            // A row that a copy has found unchanged makes no event, so only the mirror knew that it is to stay.
            notes.replaceAll((channel, note) -> (missing.containsKey(channel)
                            ? note.staleBefore() != 0 || whole == null
                            : note.staleBefore() != 0 && !isLevel)
                    ? note.withoutCopy()
                    : note);
            if (!notes.equals(before)) {
                storeNotes.run();
            }
            if (!missing.isEmpty()) {
                LOG.info("Reading {} of the target's tables from their first events", missing.size());
                load(missing, whole);
            }
        }
        mirror.commit(Json.write(last));
    }

    /** Without a reader, the channels count as empty. */
    void load(Map<String, Long> ids, EventStream.@Nullable Reader reader) {
        mirror.load(Set.copyOf(ids.values()), () -> {
            if (reader != null) {
                reader.drain((channel, key, row) -> {
                    Long id = ids.get(channel);
                    if (id != null) {
                        mirror.put(id, key, row, 0);
                    }
                });
            }
        });
    }

    private void readOn(Map<String, Long> ids, Optional<StreamProgress.Commit> from) {
        Map<String, Long> known = new HashMap<>(ids);
        known.values().retainAll(mirror.channels());
        try (EventStream.Reader since =
                from.flatMap(own -> stream.read(known.keySet(), own.place())).orElse(null)) {
            if (since == null) {
                known.values().forEach(mirror::drop);
            } else {
                load(known, since);
            }
        }
    }

    private Optional<StreamProgress.Commit> reached() {
        byte[] mark = mirror.mark().orElse(null);
        try {
            return mark == null ? Optional.empty() : Optional.of(Json.read(mark, StreamProgress.Commit.class));
        } catch (IOException ofAnotherRelease) {
            return Optional.empty();
        }
    }
}
