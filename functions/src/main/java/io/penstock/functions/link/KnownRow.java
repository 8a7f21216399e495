package io.penstock.functions.link;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the linker has of one key: the row's facts if it knows the row, and what the sinks are owed for it. */
final class KnownRow extends Entry {
    private static final int[] NO_PAGES = new int[0];
    private static final Rank[] RANKS = Rank.values();
    private static final Held[] HELD = Held.values();

    /** Whether the sinks have the row. Their order is stored. */
    enum Held {
        NO,
        /** With the owed cells put in, their row is the source's. */
        YES,
        /** They may have any version of it, so they get it whole or as a delete. */
        UNSURE,
        /** This is {@link #UNSURE} for a row that someone else may have put in the target. A backup must not be told its key. */
        UNSURE_IN_TARGET
    }

    /** The row's facts, none of which is absent. They are null unless the row is known. */
    @Nullable
    Row facts;

    Rank rank = Rank.NONE;

    /** For each link into its table, the page of the index that has its key. */
    int[] pages = NO_PAGES;

    Held held = Held.NO;

    /** The delivered cells that the sinks lack. */
    @Nullable
    Row cells;

    /** Whether it is in the queue for the next release. */
    boolean owed;

    /** Whether it is to be read by its key. */
    boolean suspect;

    KnownRow(RowKey key) {
        super(key);
    }

    boolean isInScope() {
        return rank.isAbove(Rank.WATCHED);
    }

    @Override
    boolean isEmpty() {
        return facts == null && held == Held.NO && !owed && !suspect;
    }

    @Override
    long heapBytes() {
        return (facts == null ? 0 : facts.heapBytes()) + (cells == null ? 0 : cells.heapBytes());
    }

    @Override
    void write(DataOutput out) throws IOException {
        out.writeByte(rank.ordinal() << 4 | held.ordinal() << 2 | (owed ? 2 : 0) | (suspect ? 1 : 0));
        Binary.writeOptional(facts, Row::write, out);
        Binary.writeOptional(cells, Row::write, out);
        Binary.writeVarLong(pages.length, out);
        for (int page : pages) {
            Binary.writeVarLong(page, out);
        }
    }

    @Override
    void read(DataInput in) throws IOException {
        int flags = in.readByte();
        rank = RANKS[flags >> 4];
        held = HELD[flags >> 2 & 3];
        owed = (flags & 2) != 0;
        suspect = (flags & 1) != 0;
        facts = Binary.readOptional(Row::read, in);
        cells = Binary.readOptional(Row::read, in);
        pages = new int[Binary.readVarInt(in)];
        for (int index = 0; index < pages.length; index++) {
            pages[index] = Binary.readVarInt(in);
        }
    }
}
