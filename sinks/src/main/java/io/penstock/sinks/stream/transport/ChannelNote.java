package io.penstock.sinks.stream.transport;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.UUID;

/**
 * What one channel holds.
 *
 * @param id random. A mirror that has the channel's rows under another id must read them again
 * @param identity the channel's when it was readied; empty if it has not been
 * @param name that of its table in events, as it is printed
 * @param table the id of that table's plan
 * @param copy the number of the table's copy that it holds, or {@link #NO_COPY}
 * @param staleBefore the number of the commit in which a copy began, until the rows from before that are gone; then zero
 * @param history a digest of the columns' history that all of its rows have been brought up to
 * @param moved whether its table has another channel by now
 */
public record ChannelNote(
        long id,
        String identity,
        int partitions,
        String name,
        long table,
        long copy,
        long staleBefore,
        String history,
        boolean moved) {
    public static final long NO_COPY = -1;

    /** Returns the note for a channel that the pipeline may write, and has not yet. */
    public static ChannelNote reserved(TableName name, long table) {
        return new ChannelNote(newId(), "", 0, name.toString(), table, NO_COPY, 0, "", false);
    }

    public static long newId() {
        return UUID.randomUUID().getLeastSignificantBits();
    }

    /** Returns whether it has been written. */
    @JsonIgnore
    public boolean isReady() {
        return !identity.isEmpty();
    }

    /** The channel's rows stay until its table has been copied again. */
    public ChannelNote withoutCopy() {
        return new ChannelNote(id, identity, partitions, name, table, NO_COPY, 0, history, moved);
    }

    public boolean holds(TablePlan plan) {
        return table == plan.id() && copy == plan.copy();
    }

    /** Returns the note for a channel that someone else has emptied or replaced. */
    public ChannelNote lost() {
        return new ChannelNote(newId(), "", 0, name, table, NO_COPY, 0, "", moved);
    }

    public ChannelNote left() {
        return new ChannelNote(id, identity, partitions, name, table, NO_COPY, staleBefore, history, true);
    }

    public ChannelNote settled(String newHistory) {
        return new ChannelNote(id, identity, partitions, name, table, copy, 0, newHistory, moved);
    }
}
