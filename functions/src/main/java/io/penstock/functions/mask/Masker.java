package io.penstock.functions.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns rows and keys as the source has them into those that the destinations hold. One thread at a time uses it. */
public final class Masker {
    private static final int MAX_KNOWN_PLANS = 10_000;

    private final @Nullable Password reference;
    private final Map<TablePlan, Places> tables = new HashMap<>();
    private Map.@Nullable Entry<String, Keyed> newest;

    /** A table's masks, by their places among the delivered columns and within the key. */
    private record Places(Map<Integer, CellMask> ofRow, Map<Integer, CellMask> ofKey) {}

    /** The key is read when it is first needed. It is null for a scope without masks. */
    public Masker(@Nullable Password key) {
        this.reference = key;
    }

    /** Masks a row of the delivered columns, which may be partial. */
    public Row row(TablePlan table, Row row) {
        return mask(placesOf(table).ofRow(), row);
    }

    /** The empty key that a copy-only table's rows share stays as it is. */
    public RowKey key(TablePlan table, RowKey key) {
        Map<Integer, CellMask> masks = placesOf(table).ofKey();
        return masks.isEmpty() || key.sizeBytes() == 0 ? key : RowKey.of(key.table(), mask(masks, key.values()));
    }

    /** Returns the source's key for a masked or a {@linkplain #seal sealed} one. Returns empty if it cannot be worked out. */
    public Optional<RowKey> reveal(TablePlan table, RowKey stored) {
        if (!table.hasMaskedKey()) {
            return Optional.of(stored);
        } else if (SealedKeys.isSealed(stored)) {
            return new SealedKeys(keyedFor(table)).open(stored);
        }
        Row values = stored.values();
        for (Map.Entry<Integer, CellMask> place : placesOf(table).ofKey().entrySet()) {
            Optional<String> real = place.getValue().reveal(requireNonNull(values.text(place.getKey())));
            if (real.isEmpty()) {
                return Optional.empty();
            }
            values = values.with(place.getKey(), Row.cellOf(real.get()));
        }
        return Optional.of(RowKey.of(stored.table(), values));
    }

    /** Returns a form of the source's key that a destination may hold, and that can always be revealed. */
    public RowKey seal(TablePlan table, RowKey key) {
        return table.hasMaskedKey() ? new SealedKeys(keyedFor(table)).seal(key) : key;
    }

    private static Row mask(Map<Integer, CellMask> masks, Row row) {
        if (masks.isEmpty()) {
            return row;
        }
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, row::cell);
        masks.forEach((place, mask) -> cells[place] = mask.apply(row, place));
        return new Row(cells);
    }

    private Places placesOf(TablePlan table) {
        if (tables.size() > MAX_KNOWN_PLANS) {
            tables.clear();
        }
        return tables.computeIfAbsent(table, this::prepare);
    }

    private Places prepare(TablePlan table) {
        Places places = new Places(new LinkedHashMap<>(), new LinkedHashMap<>());
        List<String> names = table.output().columnNames();
        for (int place = 0; place < names.size(); place++) {
            ColumnMask column = table.concealment().maskOf(names.get(place));
            if (column != null) {
                CellMask mask = new CellMask(keyedFor(table), column);
                places.ofRow().put(place, mask);
                if (table.output().key().contains(place)) {
                    places.ofKey().put(table.output().key().indexOf(place), mask);
                }
            }
        }
        return places;
    }

    /** Rows that two keys have masked must never meet in one table. */
    private Keyed keyedFor(TablePlan table) {
        String planned = requireNonNull(table.concealment().masks()).key();
        if (newest == null || !newest.getKey().equals(planned)) {
            MaskKey key = MaskKey.of(requireNonNull(reference));
            if (!key.fingerprint().equals(planned)) {
                throw new PenstockException(
                        ErrorCode.BAD_KEY,
                        "Cannot mask %s: the masking key is not the one that was read at the start. Give every machine the same key, and run again. A new key has the masked tables copied again."
                                .formatted(table.name()));
            }
            newest = Map.entry(planned, new Keyed(key));
        }
        return newest.getValue();
    }
}
