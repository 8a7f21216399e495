package io.penstock.functions.link;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One value of one link: how many rows offer it, and the index of the known rows that it joins. It is itself that index's first page. */
final class Watch extends KeyPage {
    long offers;

    /** Whether every row that it brings is known, or is being read. That lasts for as long as no such row is dropped. */
    boolean complete;

    /** The value as a query must spell it; null if its key will do. A cascade has it only while the value is to be read. */
    @Nullable
    Row spelled;

    /** The number of rows in all pages. */
    long rows;

    int lastPage;

    Watch(RowKey key) {
        super(key);
    }

    @Override
    boolean isEmpty() {
        return offers == 0 && rows == 0 && !complete && spelled == null;
    }

    @Override
    void write(DataOutput out) throws IOException {
        super.write(out);
        Binary.writeVarLong(offers, out);
        out.writeBoolean(complete);
        Binary.writeOptional(spelled, Row::write, out);
        Binary.writeVarLong(rows, out);
        Binary.writeVarLong(lastPage, out);
    }

    @Override
    void read(DataInput in) throws IOException {
        super.read(in);
        offers = Binary.readVarLong(in);
        complete = in.readBoolean();
        spelled = Binary.readOptional(Row::read, in);
        rows = Binary.readVarLong(in);
        lastPage = Binary.readVarInt(in);
    }
}
