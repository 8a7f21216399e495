package io.penstock.sinks.stream.transport;

import io.penstock.model.error.Findings;
import io.penstock.model.table.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection to where events go. Each table's are in a <i>channel</i>, such as a topic. A commit stores events together with the progress that they
 * make. A <i>place</i> is a number that rises with the commits, and from which the stream can be read again. One thread uses it.
 */
public interface EventStream extends AutoCloseable {
    /** The place before every event. */
    long START = 0;

    /**
     * A channel as it was found.
     *
     * @param identity changes when someone else empties or replaces it
     * @param partitions over how many its keys are spread
     */
    record Channel(String identity, int partitions) {}

    /** Two tables with the same channel cannot both be written. */
    String channelOf(TableName table);

    /** Returns whether each reading gives the events of every channel, whichever were asked for. */
    boolean readsAllChannels();

    /** Returns the state as of the last commit. Returns empty if there has been none. */
    Optional<StreamState> stored();

    /** Returns those of the channels that exist. */
    Map<String, Channel> find(Set<String> channels);

    /** Makes the missing ones, and has all of them keep each key's last event. */
    Map<String, Channel> ready(Set<String> channels);

    /** Says what {@link #ready} would do, and what would stop a writer. */
    void check(Set<String> channels, Findings findings);

    /**
     * Throws if one of these channels, which have been written, may have dropped rows by itself.
     *
     * @param tableOf gives the name that a channel's table has at the source, unless the pipeline no longer has that table
     */
    default void requireKept(Set<String> channels, Function<String, Optional<String>> tableOf) {}

    /** Reads the committed events after that place. Returns empty if it may no longer have them all. */
    Optional<Reader> read(Set<String> channels, long after);

    /** Shuts out every other writer, and settles what the last one left unfinished. */
    Writer takeOver();

    /** Deletes the progress, and leaves the events. Returns a sentence for people. */
    String remove();

    @Override
    void close();

    /** The events of one key come in order. */
    interface Reader extends AutoCloseable {
        /** Gives the events that have been committed since the last call. */
        void drain(Rows rows);

        @Override
        void close();
    }

    /** Hears what each event leaves of its row, which is null after a delete. */
    interface Rows {
        void accept(String channel, byte[] key, byte @Nullable [] row);
    }

    /** Whatever a writer has not committed when it is closed is never seen. */
    interface Writer extends AutoCloseable {
        /** The partitions are as many as the channel had when it was first written. */
        Sender to(String channel, int partitions);

        /** Returns the place that the next commit will have, if nothing more is sent. */
        long place();

        void commit(StreamState next);

        @Override
        void close();
    }

    /** Adds events to the open commit. */
    interface Sender {
        void send(byte[] key, byte[] event, boolean isDelete);
    }

    /** Another writer has taken over, or the server has given up on this one. */
    final class ShutOut extends RuntimeException {
        private static final long serialVersionUID = 1L;

        /** The message follows a colon, and says what happened if no newer job is the cause. */
        public ShutOut(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }
}
