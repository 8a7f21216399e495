package io.penstock.sources.mysql.rows;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.row.Row;
import io.penstock.sources.mysql.binlog.value.AsciiNumbers;
import io.penstock.sources.mysql.binlog.value.BinaryJson;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import io.penstock.sources.mysql.binlog.value.Decimals;
import io.penstock.sources.mysql.binlog.value.Temporals;
import io.penstock.sources.mysql.shared.query.Cells;
import io.penstock.sources.mysql.shared.query.Charsets;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a column's values in the binlog into the cells that a query gives. */
@FunctionalInterface
interface CellDecoder {
    /** Returns null if only a query can tell. */
    byte @Nullable [] decode(Bytes value);

    /**
     * The result is empty if the binlog's field is not how that type is stored.
     *
     * @param judged whether the filter reads it, so that its text must mean to the source what the stored value does
     */
    static Optional<CellDecoder> of(MysqlType type, ColumnFormat field, boolean judged, Charsets charsets) {
        if (field.type() == ColumnFormat.Type.PACKED_STRING || field.type() == ColumnFormat.Type.PACKED_BLOB) {
            return Optional.of(value -> null);
        }
        Charsets.Converter text = charsets.of(type.charset());
        int width = type.name().equals("binary") ? type.size() : 0;
        CellDecoder decoder = switch (type.family()) {
            case INTEGER ->
                value -> AsciiNumbers.of(
                        type.unsigned() ? value.unsigned(field.size()) : value.signed(field.size()), type.unsigned());
            case DECIMAL -> value -> Decimals.text(value, field.size(), field.scale());
            case FLOAT -> value -> Cells.ofDouble(Bytes.finite(Float.intBitsToFloat((int) value.unsigned(4))));
            case DOUBLE -> value -> Cells.ofDouble(Bytes.finite(Double.longBitsToDouble(value.unsigned(8))));
            case BIT -> value -> Cells.ofBits(all(value), field.size());
            case YEAR -> value -> year(value.u8());
            case DATE -> Temporals::date;
            case DATETIME -> value -> Temporals.dateTime(value, field.scale());
            case TIMESTAMP -> value -> Cells.ofInstant(Temporals.timestamp(value, field.scale()));
            case TIME -> value -> Temporals.time(value, field.scale());
            case TEXT -> value -> text.toUtf8(all(value));
            case ENUM -> labels(type, false);
            case SET -> labels(type, true);
            // The binlog drops the zeros with which BINARY is padded.
            case BYTES, GEOMETRY -> value -> Cells.ofBytes(padded(value, width));
            case JSON -> value -> json(new BinaryJson(value), judged);
            case UUID -> CellDecoder::uuid;
            case INET -> value -> Row.cellOf(InetText.of(padded(value, field.size())));
            case UNKNOWN -> value -> null;
        };
        return Optional.of(decoder).filter(unused -> stores(field, type));
    }

    private static boolean stores(ColumnFormat field, MysqlType type) {
        return switch (type.family()) {
            case INTEGER -> field.type() == ColumnFormat.Type.INTEGER && field.size() == type.integerBytes();
            case DECIMAL -> field.equals(new ColumnFormat(ColumnFormat.Type.DECIMAL, type.size(), type.scale()));
            case BIT -> field.equals(new ColumnFormat(ColumnFormat.Type.BIT, type.size(), 0));
            case DATETIME, TIMESTAMP, TIME ->
                field.type().name().equals(type.family().name()) && field.scale() == type.size();
            case FLOAT, DOUBLE, YEAR, DATE, ENUM, SET, JSON ->
                field.type().name().equals(type.family().name());
            case TEXT, BYTES, GEOMETRY, UUID, INET ->
                field.type() == ColumnFormat.Type.STRING || field.type() == ColumnFormat.Type.BLOB;
            case UNKNOWN -> false;
        };
    }

    /** An ENUM is the label's number from one, with zero for the empty text of an error; a SET is a bit for each label. */
    private static CellDecoder labels(MysqlType type, boolean isSet) {
        List<byte[]> cells = type.labels().stream().map(Row::cellOf).toList();
        BitSet doubtful = new BitSet();
        IntStream.range(0, cells.size())
                .filter(index -> type.isDoubtful(type.labels().get(index)))
                .forEach(doubtful::set);
        if (!isSet) {
            return value -> {
                int index = (int) value.unsigned(value.remaining()) - 1;
                return index < 0
                        ? Row.cellOf("")
                        : index >= cells.size() || doubtful.get(index) ? null : cells.get(index);
            };
        }
        return value -> {
            BitSet members = BitSet.valueOf(all(value));
            if (members.length() > cells.size() || members.intersects(doubtful)) {
                return null;
            }
            // As the server does, no comma follows an empty first label.
            return Row.cellOf(members.stream()
                    .mapToObj(type.labels()::get)
                    .dropWhile(String::isEmpty)
                    .collect(joining(",")));
        };
    }

    private static byte[] year(int since1900) {
        return AsciiNumbers.padded(since1900 == 0 ? 0 : 1900 + since1900, 4);
    }

    /** The judge's JSON_TABLE would turn JSON's null into SQL's. */
    private static byte @Nullable [] json(BinaryJson document, boolean judged) {
        byte[] text = document.text();
        return judged && (!document.readsBackTheSame() || text[0] == 'n') ? null : text;
    }

    private static byte[] uuid(Bytes value) {
        ByteBuffer bytes = ByteBuffer.wrap(padded(value, 16));
        return Row.cellOf(new UUID(bytes.getLong(), bytes.getLong()).toString());
    }

    private static byte[] all(Bytes value) {
        return value.take(value.remaining());
    }

    private static byte[] padded(Bytes value, int width) {
        return value.remaining() < width ? Arrays.copyOf(all(value), width) : all(value);
    }
}
