package io.penstock.sources.mysql.binlog;

import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.util.ArrayList;
import java.util.List;

/**
 * Says which table the next row events with its id are of. An id holds only until the server opens the table anew.
 *
 * @param columns the rest of the event, for {@link #fields}
 */
public record TableMap(long id, TableName table, Bytes columns) {
    static final int ID_BYTES = 6;

    public static TableMap of(Event event) {
        Bytes body = event.body().rest();
        long id = body.unsigned(ID_BYTES);
        body.skip(2);
        return new TableMap(id, new TableName(name(body), name(body)), body);
    }

    /** Returns the table id of a table map or a row event. */
    public static long idOf(Event event) {
        return event.body().rest().unsigned(ID_BYTES);
    }

    public static boolean isNoTable(long id) {
        return id == 0xFF_FFFFL || id == 0xFFFF_FFFFL || id == 0xFFFF_FFFF_FFFFL;
    }

    /** The fields are read only for tables that matter to us, so that an unknown type elsewhere does no harm. */
    public List<ColumnFormat> fields() {
        Bytes body = columns.rest();
        Bytes codes = body.slice((int) body.packed());
        Bytes metadata = body.slice((int) body.packed());
        List<ColumnFormat> fields = new ArrayList<>();
        while (codes.remaining() > 0) {
            fields.add(ColumnFormat.read(codes.u8(), metadata));
        }
        return fields;
    }

    private static String name(Bytes body) {
        String name = body.text(body.u8());
        body.skip(1);
        return name;
    }
}
