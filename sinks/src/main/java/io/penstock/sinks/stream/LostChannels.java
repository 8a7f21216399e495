package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamTables;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Finds the channels that someone else has emptied or replaced. */
record LostChannels(StreamTarget target, EventStream stream) {
    static final String REASON = "its events on the target were deleted";

    Set<String> among(Map<String, ChannelNote> notes) {
        Set<String> written = new TreeSet<>(notes.keySet());
        written.removeIf(channel -> !requireNonNull(notes.get(channel)).isReady());
        Map<String, EventStream.Channel> found = stream.find(written);
        written.removeIf(channel -> found.containsKey(channel)
                && found.get(channel)
                        .identity()
                        .equals(requireNonNull(notes.get(channel)).identity()));
        return written;
    }

    /** Returns the tables with those awaited whose channels are lost. It refuses another channel that may be dropping rows by itself. */
    StreamTables outdate(StreamTables tables) {
        Set<String> lost = among(tables.channels());
        ScopeDefinition definition = ScopeDefinition.parse(tables.definition());
        for (String name : lost.isEmpty() ? Set.<String>of() : definition.tableNames()) {
            if (definition.recordOf(name).orElseThrow().isFollowed() && lost.contains(channelOf(name, definition))) {
                definition = definition.outdating(name, REASON);
            }
        }
        Map<String, ChannelNote> notes = new HashMap<>(tables.channels());
        notes.replaceAll((channel, note) -> lost.contains(channel) ? note.lost() : note);
        stream.requireKept(
                notes.entrySet().stream()
                        .filter(note -> note.getValue().copy() != ChannelNote.NO_COPY)
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toSet()),
                channel -> tableOf(channel, ScopeDefinition.parse(tables.definition())));
        return lost.isEmpty() ? tables : new StreamTables(definition, notes);
    }

    private Optional<String> tableOf(String channel, ScopeDefinition definition) {
        return definition.tableNames().stream()
                .filter(name -> channelOf(name, definition).equals(channel))
                .findFirst();
    }

    private String channelOf(String table, ScopeDefinition definition) {
        return stream.channelOf(target.source().nameOf(definition.targetNameOf(TableName.parse(table))));
    }
}
