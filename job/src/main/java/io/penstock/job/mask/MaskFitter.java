package io.penstock.job.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.job.mask.JoinedColumns.Place;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Folding;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.ValueForm;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.MaskedFeatures;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.ValueCatalog;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Fits each mask of a scope to its column's type and collation, and refuses one that cannot keep what the column promises. */
final class MaskFitter {
    private static final List<Mask.Kind> OFFERED =
            List.of(Mask.Kind.HASH, Mask.Kind.SCRAMBLE, Mask.Kind.SHIFT_DATE, Mask.Kind.SET_NULL, Mask.Kind.CONSTANT);

    private final ValueCatalog values;
    private final Foldings foldings;
    private final JoinedColumns joins;
    private final Map<Place, Masked> masked = new LinkedHashMap<>();
    private final Set<List<Object>> foldedInKeys = new HashSet<>();

    /** @param unique the unique indexes that read it */
    private record Masked(Column column, Mask mask, ValueForm form, boolean isKey, List<Feature.Index> unique) {
        boolean isJoinableText() {
            return form.family() == ValueForm.Family.TEXT && mask.keepsJoins();
        }

        boolean isUnique() {
            return isKey || !unique.isEmpty();
        }

        ColumnMask with(Mask other) {
            return new ColumnMask(other, form, Folding.NONE);
        }
    }

    MaskFitter(Collection<TableDraft> tables, JoinedColumns joins, SourceAdmin source) {
        this.values = source.values();
        this.foldings = new Foldings(values);
        this.joins = joins;
        Map<Long, List<Feature>> features = source.features(
                tables.stream()
                        .filter(table -> table.delivered().stream().anyMatch(column -> table.hides(column.name())))
                        .map(TableDraft::plan)
                        .toList(),
                Blueprint.Level.INDEXES);
        Map<String, ValueForm> forms = new HashMap<>();
        for (TableDraft table : tables) {
            TablePlan plan = table.plan();
            for (Column column : table.delivered()) {
                if (table.hides(column.name())) {
                    masked.put(
                            new Place(plan.name(), column.name()),
                            new Masked(
                                    column,
                                    requireNonNull(table.maskOf(column.name())),
                                    forms.computeIfAbsent(column.type(), any -> values.formOf(column)),
                                    plan.source().keyColumns().contains(column),
                                    uniqueOn(column, features.getOrDefault(plan.id(), List.of()))));
                }
            }
        }
        masked.forEach((place, own) -> {
            if (own.isJoinableText() && (own.isUnique() || joins.groupOf(place).size() > 1)) {
                foldedInKeys.add(List.of(own.mask().kind(), foldings.of(own.column())));
            }
        });
    }

    /** Returns the masks by column, without those that are refused. */
    Map<String, ColumnMask> fit(TableName table, Findings findings) {
        Map<String, ColumnMask> fitted = new LinkedHashMap<>();
        masked.forEach((place, own) -> {
            if (place.table().equals(table)) {
                findings.attempt(() -> fitted.put(place.column(), fit(place, own)));
            }
        });
        return fitted;
    }

    /** Returns a problem for each of the table's masks under which a unique index would break. */
    List<PenstockException> lossesOfUniqueness(TableName table) {
        return masked.entrySet().stream()
                .filter(own -> own.getKey().table().equals(table)
                        && own.getValue().mask().kind() != Mask.Kind.DERIVED
                        && own.getValue().with(own.getValue().mask()).fits()
                        && !staysUnique(own.getValue(), own.getValue().mask()))
                .map(own -> notUnique(own.getKey(), own.getValue()))
                .toList();
    }

    private ColumnMask fit(Place place, Masked own) {
        ColumnMask plain = own.with(own.mask());
        if (!plain.fits()) {
            throw refusal(place, own, "it is " + own.column().type());
        } else if (own.isKey() && !plain.keepsUnique()) {
            throw notUnique(place, own);
        } else if (own.mask().kind() == Mask.Kind.SET_NULL && !own.column().nullable()) {
            throw refusal(place, own, "it is NOT NULL");
        } else if (own.mask().kind() == Mask.Kind.CONSTANT) {
            return own.with(Mask.constant(spell(place, own)));
        }
        List<Place> joined = joins.groupOf(place).stream()
                .filter(other ->
                        masked.containsKey(other) && masked.get(other).mask().equals(own.mask()))
                .toList();
        Folding folding = Folding.NONE;
        for (Place other : own.isJoinableText() ? joined : List.<Place>of()) {
            Masked theirs = requireNonNull(masked.get(other));
            if (!plain.agreesWith(theirs.with(theirs.mask()))) {
                throw MaskSpread.refusal(
                        place,
                        other,
                        "one of them has no room for a whole address of %d characters. Use hash."
                                .formatted(ColumnMask.EMAIL_CHARS));
            }
            folding = folding.isNone() ? foldingOf(theirs) : folding;
        }
        return new ColumnMask(own.mask(), own.form(), folding);
    }

    /**
     * Texts are folded only where a key of the scope needs it, so that other masks are the same on every engine. It is then done in every like column, so that
     * joins without a foreign key hold too.
     */
    private Folding foldingOf(Masked own) {
        if (!own.isJoinableText() || foldedInKeys.isEmpty()) {
            return Folding.NONE;
        }
        Folding folding = foldings.of(own.column());
        return foldedInKeys.contains(List.of(own.mask().kind(), folding)) ? folding : Folding.NONE;
    }

    private String spell(Place place, Masked own) {
        String constant = own.mask().constant();
        // A cast would cut a long text without a word.
        return Optional.of(constant)
                .filter(any -> constant.codePointCount(0, constant.length())
                        <= own.form().maxChars())
                .flatMap(any -> values.spell(own.column(), constant))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.BAD_MASK,
                        "Cannot mask %s with the constant '%s': it is %s, which cannot hold that. Give another constant."
                                .formatted(place, constant, own.column().type())));
    }

    private static boolean staysUnique(Masked own, Mask mask) {
        return own.with(mask).keepsUnique()
                || (!own.isKey() && own.unique().stream().allMatch(index -> MaskedFeatures.takesNulls(index, mask)));
    }

    private static PenstockException notUnique(Place place, Masked own) {
        return refusal(
                place,
                own,
                "it is in %s, and two values could get the same mask"
                        .formatted(
                                own.isKey()
                                        ? "the table's key"
                                        : "the unique index "
                                                + own.unique().get(0).name()));
    }

    private static PenstockException refusal(Place place, Masked own, String evidence) {
        List<String> others = OFFERED.stream()
                .filter(kind -> own.with(Mask.of(kind)).fits()
                        && staysUnique(own, Mask.of(kind))
                        && (kind != Mask.Kind.SET_NULL || own.column().nullable())
                        && (kind != Mask.Kind.SHIFT_DATE || own.form().family() == ValueForm.Family.DATE))
                .map(kind -> kind == Mask.Kind.CONSTANT ? "{constant: VALUE}" : kind.label())
                .toList();
        return new PenstockException(
                ErrorCode.BAD_MASK,
                "Cannot mask %s with %s: %s. %s"
                        .formatted(
                                place,
                                own.mask().kind() == Mask.Kind.PATHS
                                        ? "JSON paths"
                                        : own.mask().kind().label(),
                                evidence,
                                others.isEmpty()
                                        ? "No mask suits it, so leave out the column or the table."
                                        : "Use %s.".formatted(String.join(" or ", others))));
    }

    private static List<Feature.Index> uniqueOn(Column column, List<Feature> features) {
        return features.stream()
                .filter(Feature.Index.class::isInstance)
                .map(Feature.Index.class::cast)
                .filter(index -> index.unique() && MaskedFeatures.compares(index, column.name()))
                .toList();
    }
}
