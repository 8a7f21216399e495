package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table's rows and keys as JSON objects, by one plan. One thread uses it. */
public final class RowFormat {
    /** This prefix comes before a key that is not one of ours, where that stands for a value. */
    private static final String FOREIGN = "the record ";

    private final TablePlan plan;
    private final List<String> names;
    private final byte[][] labels;
    private final CellFormat[] formats;
    private final int[] allPlaces;
    private final int[] keyPlaces;
    private final ByteArrayBuilder out = new ByteArrayBuilder();

    public RowFormat(TablePlan plan, EventSource source) {
        this.plan = plan;
        this.names = plan.output().columnNames();
        this.labels = names.stream().map(JsonBytes::string).toArray(byte[][]::new);
        this.formats = plan.output().columns().stream()
                .map(column -> CellFormat.of(column, source))
                .toArray(CellFormat[]::new);
        this.allPlaces = IntStream.range(0, names.size()).toArray();
        this.keyPlaces =
                plan.output().key().stream().mapToInt(Integer::intValue).toArray();
    }

    public byte[] key(RowKey key) {
        return object(keyPlaces, key.values(), place -> JsonBytes.NULL);
    }

    /** Returns empty for a key that was read from someone else's record, and has no value of its columns' types. */
    public Optional<byte[]> keyIfValid(RowKey key) {
        try {
            return Optional.of(key(key)).filter(json -> !new String(key.bytes(), UTF_8).contains(FOREIGN));
        } catch (IllegalArgumentException | IndexOutOfBoundsException notOfItsType) {
            return Optional.empty();
        }
    }

    /** Reverses {@link #key}. */
    public RowKey readKey(byte[] key) {
        return plan.keyOfOutputRow(read(key, key));
    }

    /** Returns whether {@link #readKey} gives the very text that the source has. A time or a year may have lost zeros, and an array its quotes. */
    public boolean keepsSpellingOfKeys() {
        return Arrays.stream(keyPlaces)
                .allMatch(place -> (formats[place] instanceof PlainFormat
                                && !plan.output().columns().get(place).type().equals("year"))
                        || plan.output().columns().get(place).kind() == ValueKind.DATE);
    }

    /** Formats a whole row. */
    public byte[] row(Row row) {
        return object(allPlaces, row, place -> JsonBytes.NULL);
    }

    /** Takes the absent cells from an earlier version of the row, which may have the columns of an earlier time. */
    public byte[] filled(Row partial, byte[] earlier) {
        Map<String, byte[]> fields = JsonBytes.fields(earlier);
        return object(allPlaces, partial, place -> valueIn(fields, place));
    }

    /** Returns a row from before columns were renamed, dropped or added, as it is now. Returns empty if it lacks only columns that are NULL. */
    public Optional<byte[]> reshaped(byte[] earlier) {
        Map<String, byte[]> fields = JsonBytes.fields(earlier);
        Map<String, byte[]> now = new LinkedHashMap<>();
        boolean differs = !names.containsAll(fields.keySet());
        for (int place : allPlaces) {
            byte[] value = valueIn(fields, place);
            now.put(names.get(place), value);
            differs |= !fields.containsKey(names.get(place)) && !Arrays.equals(value, JsonBytes.NULL);
        }
        return differs ? Optional.of(JsonBytes.object(now)) : Optional.empty();
    }

    /** Returns, of a row from an earlier copy, the key and what may still be shown. An edit may have masked or excluded the rest. */
    public byte[] stillShown(byte[] earlier, byte[] key) {
        Map<String, byte[]> fields = new LinkedHashMap<>(JsonBytes.fields(earlier));
        fields.keySet()
                .removeIf(name -> !names.contains(name) || plan.concealment().maskOf(name) != null);
        fields.putAll(JsonBytes.fields(key));
        return JsonBytes.object(fields);
    }

    /** Reverses {@link #row}, in any spelling that the source reads. The key's cells are taken from the key. */
    public Row read(byte[] key, byte[] row) {
        Map<String, byte[]> fields = new HashMap<>(JsonBytes.fields(row));
        Map<String, byte[]> ofKey = JsonBytes.fields(key);
        // A key that someone else has written must still be told from every other.
        boolean isOurs = ofKey.size() == keyPlaces.length
                && Arrays.equals(JsonBytes.object(ofKey), key)
                && Arrays.stream(keyPlaces)
                        .noneMatch(place ->
                                Arrays.equals(ofKey.getOrDefault(names.get(place), JsonBytes.NULL), JsonBytes.NULL));
        for (int place : keyPlaces) {
            fields.put(
                    names.get(place),
                    isOurs ? ofKey.get(names.get(place)) : JsonBytes.string(FOREIGN + new String(key, UTF_8)));
        }
        byte[][] cells = new byte[formats.length][];
        Arrays.setAll(cells, place -> cellOf(place, fields.getOrDefault(names.get(place), JsonBytes.NULL)));
        return new Row(cells);
    }

    private byte[] cellOf(int place, byte[] json) {
        try (JsonParser parser = JsonBytes.parser(json)) {
            return parser.nextToken() == JsonToken.VALUE_NULL ? Row.NULL : Row.cellOf(formats[place].read(parser));
        } catch (IOException | DateTimeException ofAnotherType) {
            return json;
        }
    }

    private byte[] valueIn(Map<String, byte[]> fields, int place) {
        String name = names.get(place);
        return Stream.concat(Stream.of(name), plan.history().formerNames(name).stream())
                .map(fields::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> {
                    ByteArrayBuilder fill = new ByteArrayBuilder();
                    write(place, plan.history().fillOf(name), fill);
                    return fill.toByteArray();
                });
    }

    private byte[] object(int[] places, Row cells, IntFunction<byte[]> absent) {
        out.reset();
        for (int index = 0; index < places.length; index++) {
            out.append(index == 0 ? '{' : ',');
            out.write(labels[places[index]]);
            out.append(':');
            byte[] cell = cells.cell(index);
            if (cell == Row.ABSENT) {
                out.write(absent.apply(places[index]));
            } else {
                write(places[index], cell, out);
            }
        }
        out.append('}');
        return out.toByteArray();
    }

    private void write(int place, byte[] cell, ByteArrayBuilder to) {
        if (cell == Row.NULL) {
            to.write(JsonBytes.NULL);
        } else {
            formats[place].write(cell, to);
        }
    }
}
