package io.penstock.functions.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Masks the rows and keys of the elements that are on their way to the sinks. Everything before it has seen the real values. */
public final class StreamMasker {
    private static final int MAX_REMEMBERED_KEYS = 100_000;

    /** Which rows a masker masks. The sinks take the first copy's before the others are in order. */
    public enum Stage {
        FIRST_COPY,
        LOG
    }

    private record StoredKey(int scope, RowKey key) {}

    private final Stage stage;
    private final List<Scope> plans;
    private final Masker masker;

    /** The real key that last wrote each masked one, where two spellings of a key can share a mask. */
    private final Map<StoredKey, RowKey> writers = new LinkedHashMap<>();

    public StreamMasker(Stage stage, Scopes scopes, Masker masker) {
        this.stage = stage;
        this.plans = new ArrayList<>(scopes.all());
        this.masker = masker;
    }

    /** Returns null for an element that the sinks must not get. */
    public @Nullable Element apply(Element element) {
        if (element instanceof Element.Copied copied) {
            // A backup's rows are masked already.
            boolean isDue = (copied.sequence() == Element.UNORDERED) == (stage == Stage.FIRST_COPY) && !copied.seeded();
            return isDue ? mask(copied) : element;
        } else if (stage == Stage.FIRST_COPY) {
            return element;
        } else if (element instanceof Element.Write write) {
            return mask(write);
        } else if (element instanceof Element.Schema schema) {
            plans.set(schema.scope(), schema.plans());
        } else if (element instanceof Element.CopyStart start) {
            plans.set(start.scope(), start.plans());
        } else if (element instanceof Element.Resume resume) {
            plans.set(resume.scope(), resume.start().plans());
        }
        return element;
    }

    private Element mask(Element.Copied copied) {
        TablePlan table = plans.get(copied.scope()).table(copied.key().table());
        return new Element.Copied(
                copied.sequence(),
                copied.scope(),
                masker.key(table, copied.key()),
                copied.generation(),
                masker.row(table, copied.row()),
                false,
                copied.alone());
    }

    private @Nullable Element mask(Element.Write write) {
        if (write.row() == null && !plans.get(write.scope()).has(write.key().table())) {
            // The table is awaited or has left, so its copy settles the row.
            return null;
        }
        TablePlan table = plans.get(write.scope()).table(write.key().table());
        RowKey key = masker.key(table, write.key());
        Row row = write.row();
        if (table.isLinked() && table.hasMaskedKey() && !table.comparesKeysByBytes() && isOvertaken(write, key)) {
            return null;
        }
        return new Element.Write(
                write.sequence(),
                write.scope(),
                key,
                write.move(),
                row == null ? null : masker.row(table, row),
                write.horizon());
    }

    /** When a key is only spelled anew, the linker may release the new row ahead of the old one's delete, which would then take it away. */
    private boolean isOvertaken(Element.Write write, RowKey masked) {
        StoredKey stored = new StoredKey(write.scope(), masked);
        RowKey writer = writers.remove(stored);
        boolean overtaken = write.row() == null && writer != null && !writer.equals(write.key());
        if (overtaken || write.row() != null) {
            writers.put(stored, overtaken ? requireNonNull(writer) : write.key());
        }
        if (writers.size() > MAX_REMEMBERED_KEYS) {
            writers.remove(writers.keySet().iterator().next());
        }
        return overtaken;
    }
}
