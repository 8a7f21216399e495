package io.penstock.sources.mysql.shared.catalog;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way in which a change to one table can change a captured one, through one foreign key or a chain of them. InnoDB
 * writes none of the changed rows to the binlog.
 *
 * @param parent with its database
 * @param parentColumns how many its row events had, which tells this description of it from an older one
 * @param referenced the places of the parent's columns whose update cascades; empty if none does
 * @param captured as it is printed
 * @param key null if the parent's rows cannot tell which of the captured table's have changed
 */
public record Cascade(
        TableName parent,
        int parentColumns,
        boolean onDelete,
        List<Integer> referenced,
        String captured,
        @Nullable Key key) {

    /**
     * The captured table's own foreign key, by which the cascade arrives.
     *
     * @param parent the table that it refers to, named as a scope would have it
     * @param sources what each column refers to; empty if the cascade starts further up a chain
     */
    public record Key(TableName parent, List<String> columns, List<Source> sources) {
        public boolean isDirect() {
            return !sources.isEmpty();
        }

        private static Key read(DataInput in) throws IOException {
            return new Key(
                    readName(in),
                    Binary.readList(Binary::readText, in),
                    Binary.readList(from -> new Source(Binary.readText(from), Binary.readVarInt(from)), in));
        }

        private void write(DataOutput out) throws IOException {
            writeName(parent, out);
            Binary.writeList(columns, Binary::writeText, out);
            Binary.writeList(
                    sources,
                    (source, to) -> {
                        Binary.writeText(source.name(), to);
                        Binary.writeVarLong(source.place(), to);
                    },
                    out);
        }
    }

    /** A column of the parent. */
    public record Source(String name, int place) {}

    public static Cascade read(DataInput in) throws IOException {
        return readWithoutKey(in).by(Binary.readOptional(Key::read, in));
    }

    /** Reads a cascade from notes before their third version. */
    public static Cascade readWithoutKey(DataInput in) throws IOException {
        return new Cascade(
                readName(in),
                Binary.readVarInt(in),
                in.readBoolean(),
                Binary.readList(Binary::readVarInt, in),
                Binary.readText(in),
                null);
    }

    public void write(DataOutput out) throws IOException {
        writeName(parent, out);
        Binary.writeVarLong(parentColumns, out);
        out.writeBoolean(onDelete);
        Binary.writeList(referenced, (place, to) -> Binary.writeVarLong(place, to), out);
        Binary.writeText(captured, out);
        Binary.writeOptional(key, Key::write, out);
    }

    public static List<Cascade> union(List<Cascade> some, List<Cascade> others) {
        return Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    /** Returns the cascade with other names for the scope's tables. Its parent keeps the one that it has in the log. */
    public Cascade withNames(UnaryOperator<TableName> names) {
        return new Cascade(
                parent,
                parentColumns,
                onDelete,
                referenced,
                names.apply(TableName.parse(captured)).toString(),
                key == null ? null : new Key(names.apply(key.parent()), key.columns(), key.sources()));
    }

    public Cascade from(TableName other) {
        return new Cascade(other, parentColumns, onDelete, referenced, captured, key);
    }

    public Cascade by(@Nullable Key other) {
        return new Cascade(parent, parentColumns, onDelete, referenced, captured, other);
    }

    /** Returns the parent's columns whose values say which rows have changed; empty if none do. */
    public List<Source> sources() {
        return key == null ? List.of() : key.sources();
    }

    public boolean isSetOff(boolean deleted, IntPredicate changedPlaces) {
        return deleted ? onDelete : referenced.stream().anyMatch(changedPlaces::test);
    }

    /** Returns a value that is equal for two descriptions of one cascade, from before and after its parent's columns have moved. */
    public List<Object> identity() {
        return List.of(
                captured,
                onDelete,
                referenced.size(),
                key == null ? List.of() : List.of(key.parent(), key.columns(), key.isDirect()));
    }

    /** Returns the problem for a delete or an update of the parent that is not followed. */
    public PenstockException problem(boolean deleted) {
        String evidence = "%s %s may have cascaded to it"
                .formatted(deleted ? "a delete from" : "an update of a referenced column of", parent);
        return new PenstockException(
                        ErrorCode.UNLOGGED_CASCADE,
                        "Cannot go on with %s: %s, and the binlog does not hold cascaded changes. %s"
                                .formatted(captured, evidence, SchemaChange.remedy(captured)))
                .outdating(captured, evidence);
    }

    /** Returns what sets the cascade off, as in {@code a delete from shop.tenants}. */
    String cause() {
        String update = "an update of a referenced column of";
        return (!onDelete ? update : referenced.isEmpty() ? "a delete from" : "a delete from, or " + update + ",") + " "
                + parent;
    }

    private static TableName readName(DataInput in) throws IOException {
        return new TableName(Binary.readText(in), Binary.readText(in));
    }

    private static void writeName(TableName name, DataOutput out) throws IOException {
        Binary.writeText(name.schema(), out);
        Binary.writeText(name.name(), out);
    }
}
