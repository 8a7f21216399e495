package io.penstock.job.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.MaskMemory;
import io.penstock.model.mask.TableMasks;
import io.penstock.model.scope.Ancestor;
import io.penstock.model.scope.MaskRecord;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.Concealment;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableShape;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sources.engine.common.ColumnChoice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's masks and delivered columns while they are planned. It begins with what the file names, and what the table has had. */
final class TableDraft {
    private final TablePlan plan;
    private final TableRequest entry;
    private final BiPredicate<String, String> means;
    private final @Nullable Ancestor ancestor;
    private final boolean isTraced;
    private final MaskMemory earlier;
    private final Map<String, Mask> asked = new LinkedHashMap<>();
    private final Map<String, Mask> masks = new LinkedHashMap<>();
    private final Map<String, String> named = new HashMap<>();
    private final List<String> delivered = new ArrayList<>();

    /** The entry that has chosen the table wins over the patterns that also match it. */
    TableDraft(TablePlan plan, List<TableRequest> patterns, Forebears forebears, BiPredicate<String, String> means) {
        this.plan = plan;
        this.entry = requireNonNull(plan.concealment().request());
        this.means = means;
        Optional<Forebears.Found> found = forebears.of(plan, entry.mode() != TableRequest.Mode.ONCE);
        this.ancestor = found.map(Forebears.Found::ancestor).orElse(null);
        this.isTraced = found.filter(Forebears.Found::isTraced).isPresent();
        this.earlier = Optional.ofNullable(ancestor)
                .map(had -> had.stored().masks())
                .map(MaskRecord::memory)
                .orElse(new MaskMemory(plan.name().toString(), Set.of(), Map.of(), Map.of()));
        asked.putAll(entry.masks().columns());
        patterns.forEach(pattern -> pattern.masks().columns().forEach(asked::putIfAbsent));
        asked.forEach((typed, mask) -> columnOf(typed).ifPresent(column -> name(column, typed, mask)));
        for (Column column : plan.source().columns()) {
            followRename(column.name());
            chooseWhetherDelivered(column);
        }
        masks.keySet().retainAll(delivered);
    }

    TablePlan plan() {
        return plan;
    }

    TableRequest entry() {
        return entry;
    }

    List<Column> delivered() {
        return plan.source().columns().stream()
                .filter(column -> delivered.contains(column.name()))
                .toList();
    }

    boolean delivers(String column) {
        return delivered.contains(column);
    }

    /** Returns null for a column that has no mask, not even {@code keep}. */
    @Nullable
    Mask maskOf(String column) {
        return masks.get(column);
    }

    boolean hides(String column) {
        return masks.containsKey(column) && masks.get(column).hides();
    }

    /** Masks a column that is joined to a masked one. */
    void spreadTo(String column, Mask.Kind kind) {
        masks.put(column, Mask.of(kind));
    }

    /** Returns the kind that had spread to the column when the table was last planned. */
    Optional<Mask.Kind> hadSpreadTo(String column) {
        return formerName(column)
                .filter(former -> !earlier.named().containsKey(former))
                .map(earlier.hidden()::get)
                .filter(kind -> kind != Mask.Kind.DERIVED);
    }

    /** Returns whether the file named the column when the table was last planned, and now neither hides it nor leaves it out. */
    boolean hasLostMask(String column) {
        return delivers(column)
                && !hides(column)
                && formerName(column).filter(earlier.named()::containsKey).isPresent();
    }

    /** Returns whether the name means one of the table's columns, or has done so. */
    boolean knows(String typed) {
        // Unless it is traced, a column that has just gone may have taken a harmless one's name.
        boolean isAccountedFor =
                isTraced || named.containsValue(typed) || !earlier.named().containsValue(typed);
        return columnOf(typed).isPresent() || (isAccountedFor && earlier.typed().contains(typed));
    }

    /** A renamed table falls under another entry, so nobody has asked for its real values. */
    void requireMasksOutlastRename() {
        for (String column : earlier.table().equals(plan.name().toString()) ? List.<String>of() : delivered) {
            if (hasLostMask(column) && maskOf(column) == null) {
                throw new PenstockException(
                        ErrorCode.PIPELINE_CHANGED,
                        "Cannot go on with %s: it was renamed from %s, whose entry named its column %s under `mask`. Give it an entry with the same masks, or with `%s`."
                                .formatted(plan.name(), earlier.table(), column, MaskAdvice.entry(column, "keep")));
            }
        }
    }

    /** Where columns go by their names alone, only their order shows that two may have traded those. An edit of the entry says that someone has looked. */
    void requireNoTradeOfNames() {
        if (ancestor == null || isTraced || plan.origins().isKnown()) {
            return;
        }
        List<String> now = plan.source().columnNames().stream()
                .filter(column -> formerName(column).isPresent())
                .toList();
        Set<String> left = Set.copyOf(ancestor.formerNames().values());
        List<TableRecord.Field> then = ancestor.stored().fields().stream()
                .filter(field -> left.contains(field.name()))
                .toList();
        for (int place = 0; place < now.size(); place++) {
            String column = now.get(place);
            TableRecord.Field other = then.get(place);
            boolean isKept = masks.containsKey(column);
            if (!other.name().equals(column)
                    && (!other.delivered() || earlier.hidden().containsKey(other.name()))
                    && delivers(column)
                    && !hides(column)
                    && isKept == earlier.named().containsKey(column)) {
                throw new PenstockException(
                        ErrorCode.PIPELINE_CHANGED,
                        "Cannot go on with %s: its column %s stands where the hidden column %s stood, so they may have traded names. Mask %2$s if so. If they were only moved, %s."
                                .formatted(
                                        plan.name(),
                                        column,
                                        other.name(),
                                        isKept
                                                ? "take its `keep` away"
                                                : "give it `%s`".formatted(MaskAdvice.entry(column, "keep"))));
            }
        }
    }

    /** The source has computed a derived column from the real value. One that reads a column which is merely left out may be asked for by name. */
    void hideDerived() {
        formerlyDerived().forEach(column -> masks.putIfAbsent(column, Mask.of(Mask.Kind.DERIVED)));
        for (Column column : delivered()) {
            boolean isNamed =
                    masks.containsKey(column.name()) || !entry.columns().isEmpty();
            boolean readsMasked = reads(column, input -> hides(input.name()) || isLeftOutUnderMask(input));
            if (hides(column.name())
                    || !(readsMasked || (!isNamed && reads(column, input -> !delivers(input.name()))))) {
                continue;
            } else if (masks.containsKey(column.name())
                    || plan.source().keyColumns().contains(column)) {
                throw new PenstockException(
                        ErrorCode.BAD_MASK,
                        "Cannot deliver %s of %s as it is: the source computes it from a column that is %s, whose value it would give away. Give it a mask of its own, as in `%s`."
                                .formatted(
                                        column.name(),
                                        plan.name(),
                                        readsMasked ? "masked" : "left out",
                                        MaskAdvice.entry(column.name(), "hash")));
            }
            masks.put(column.name(), Mask.of(Mask.Kind.DERIVED));
        }
    }

    boolean isDerived(String column) {
        return Mask.of(Mask.Kind.DERIVED).equals(masks.get(column));
    }

    /** Returns what the file does not show of its masks. */
    List<String> notes() {
        return Stream.concat(
                        formerlyDerived()
                                .filter(this::isDerived)
                                .map(column ->
                                        "Sent as NULL: %s of %s, which the source used to compute from a hidden column. Name it under `mask`, with `keep` if it is harmless, as in `%s`"
                                                .formatted(column, plan.name(), MaskAdvice.entry(column, "keep"))),
                        delivered.stream()
                                .filter(column -> !masks.containsKey(column)
                                        && formerKind(column).isPresent())
                                .map(column -> "No longer masked: %s of %s gets its real values"
                                        .formatted(column, plan.name())))
                .toList();
    }

    /** Returns whether the table has been copied by other masks than these, or not at all. */
    boolean isNewly(TablePlan masked) {
        return ancestor == null || !ancestor.stored().hasMasksOf(masked);
    }

    TablePlan finish(String key, Map<String, ColumnMask> fitted) {
        Set<String> awaited = new HashSet<>(asked.keySet());
        awaited.addAll(entry.exclude());
        MaskMemory memory = new MaskMemory(
                plan.name().toString(),
                awaited.stream().filter(this::knows).collect(Collectors.toSet()),
                named,
                masks.keySet().stream()
                        .filter(this::hides)
                        .collect(Collectors.toMap(
                                column -> column,
                                column -> requireNonNull(masks.get(column)).kind())));
        Map<String, List<TypeDefinition>> types = new HashMap<>(plan.shape().typeDefinitions());
        types.keySet().retainAll(delivered);
        List<Column> columns = plan.source().columns().stream()
                .map(column -> isDerived(column.name()) ? column.orNull() : column)
                .toList();
        return plan.reshaped(new TableShape(columns, delivered, types))
                .concealing(Concealment.of(new TableMasks(
                        key, fitted, awaited, memory, ancestor == null ? Map.of() : ancestor.formerNames())));
    }

    private void name(String column, String typed, Mask mask) {
        if (masks.putIfAbsent(column, mask) == null) {
            named.put(column, typed);
        }
    }

    /** A column that hides behind its old name goes on doing so, whatever the file says of its new one. */
    private void followRename(String column) {
        String typed = formerName(column).map(earlier.named()::get).orElse(null);
        Mask mask = typed == null ? null : asked.get(typed);
        if (typed != null && mask != null && (mask.hides() || !masks.containsKey(column))) {
            masks.put(column, mask);
            named.put(column, typed);
        } else if (typed != null && entry.exclude().contains(typed) && !masks.containsKey(column)) {
            named.put(column, typed);
        }
    }

    private void chooseWhetherDelivered(Column column) {
        String name = column.name();
        if (!plan.output().columns().contains(column)) {
            named.put(
                    name,
                    entry.exclude().stream()
                            .filter(typed -> columnOf(typed).equals(Optional.of(name)))
                            .findFirst()
                            .orElse(name));
        } else if (ancestor == null
                || masks.containsKey(name)
                || !entry.columns().isEmpty()
                || ancestor.fieldOf(name).filter(TableRecord.Field::delivered).isPresent()) {
            delivered.add(name);
        } else if (plan.source().keyColumns().contains(column)) {
            throw new PenstockException(
                    ErrorCode.PIPELINE_CHANGED,
                    "Cannot go on with %s: its key has the new column %s, which is held back. Name it under `mask`, with `keep` if it is harmless, as in `%s`."
                            .formatted(plan.name(), name, MaskAdvice.entry(name, "keep")));
        }
    }

    /** A column that has lost its expression keeps the values that it gave. */
    private Stream<String> formerlyDerived() {
        return delivered().stream()
                .filter(column -> column.generation() == null)
                .map(Column::name)
                .filter(column -> formerKind(column).equals(Optional.of(Mask.Kind.DERIVED)));
    }

    private Optional<Mask.Kind> formerKind(String column) {
        return formerName(column).map(earlier.hidden()::get);
    }

    private boolean reads(Column column, Predicate<Column> hidden) {
        return plan.source().inputsOf(column).stream().anyMatch(input -> hidden.test(input) || reads(input, hidden));
    }

    private boolean isLeftOutUnderMask(Column column) {
        return !delivers(column.name())
                && asked.entrySet().stream()
                        .anyMatch(mask -> mask.getValue().hides()
                                && columnOf(mask.getKey()).equals(Optional.of(column.name())));
    }

    private Optional<String> columnOf(String typed) {
        return ColumnChoice.find(plan.source(), typed, means);
    }

    private Optional<String> formerName(String column) {
        return Optional.ofNullable(ancestor).map(had -> had.formerNames().get(column));
    }
}
