package io.penstock.backup.parquet.layout;

import io.penstock.backup.parquet.codec.CellCodec;
import io.penstock.backup.parquet.codec.CellCodecs;
import io.penstock.backup.parquet.page.Field;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;

/** One of the table's own columns. */
public record StoredColumn(String name, PortableType type, CellCodec codec) {
    static StoredColumn of(Column column) {
        return new StoredColumn(column.name(), column.portable(), CellCodecs.of(column.portable()));
    }

    static StoredColumn parse(String name, String form, boolean firstVersion) {
        String[] parts = form.split(":", -1);
        PortableType type = new PortableType(
                EnumSpelling.parse(Family.class, parts[0]), Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
        CellCodec codec = firstVersion ? CellCodecs.ofFirstVersion(type) : CellCodecs.of(type);
        codec.useStyle(parts[3]);
        return new StoredColumn(name, type, codec);
    }

    /** Returns what a reader needs to print the values. It is final only once the last cell is written. */
    String form() {
        return EnumSpelling.of(type.family()) + ":" + type.size() + ":" + type.scale() + ":" + codec.style();
    }

    public Field field() {
        return Field.optional(name, codec.type());
    }
}
