package io.penstock.model.structure;

import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Mask;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What becomes of a table's indexes and constraints when some of its columns are masked. Masked values need not pass what the real ones did. */
public final class MaskedFeatures {
    /** Masks carry case over, so an index that ignores it can stay unique. */
    private static final Pattern OTHER_FUNCTION =
            Pattern.compile("(?i)(?<![\\w$])(?!(?:lower|upper)\\()[\\w$]++[`\"]?\\(");

    private static final Pattern AFTER_KEY = Pattern.compile("(?s) (?:INCLUDE|WHERE) \\(.*");

    private MaskedFeatures() {}

    /** Returns whether the column has a say in which rows the index holds equal. */
    public static boolean compares(Feature.Index index, String column) {
        return index.parts().isEmpty()
                ? index.columns().contains(column)
                        && Wording.of(AFTER_KEY.matcher(index.sql()).replaceFirst(""))
                                .words()
                                .contains(column.toLowerCase(Locale.ROOT))
                : index.partColumns().contains(column);
    }

    /** Returns whether the mask gives only NULL, and the unique index takes any number of those. */
    public static boolean takesNulls(Feature.Index index, Mask mask) {
        return mask.kind() == Mask.Kind.SET_NULL && !index.sql().contains("NULLS NOT DISTINCT");
    }

    /** Returns why the index cannot be unique on the target, or empty if it can be, or is not unique. */
    public static Optional<String> uniquenessFlaw(TablePlan table, Feature.Index index) {
        boolean isOfWholeValues = !OTHER_FUNCTION
                .matcher(AFTER_KEY.matcher(index.sql()).replaceFirst(""))
                .find();
        for (String column :
                index.unique() && index.form() != Feature.Index.Form.PRIMARY ? index.columns() : List.<String>of()) {
            ColumnMask mask = table.concealment().maskOf(column);
            if (mask != null
                    && !(compares(index, column)
                            ? isOfWholeValues && (mask.keepsUnique() || takesNulls(index, mask.mask()))
                            : !index.sql().contains(" WHERE ") || isTestedForNull(index, column, mask))) {
                return Optional.of(isMasked(column));
            }
        }
        return Optional.empty();
    }

    /** Returns why the target cannot have a feature that tests or places rows, or that computes a column. */
    public static Optional<String> flaw(TablePlan table, Feature feature) {
        if (table.concealment().masks() == null) {
            return Optional.empty();
        } else if (feature instanceof Partition.Part part) {
            return part.feature() instanceof Feature.Index index
                    ? uniquenessFlaw(table, index)
                    : flaw(table, part.feature());
        }
        String computed = feature.computes();
        if (computed != null) {
            // A column with a mask of its own must keep that, and any other is computed from masked values.
            return Optional.ofNullable(table.concealment().maskOf(computed))
                    .filter(mask -> mask.kind() != Mask.Kind.DERIVED)
                    .map(any -> isMasked(computed));
        }
        return feature.columns().stream()
                .filter(column -> feature.testsValues() && table.concealment().maskOf(column) != null)
                .findFirst()
                .map(MaskedFeatures::isMasked);
    }

    /** Returns why a child's masked values would not find their parent's. */
    public static Optional<String> flaw(TablePlan child, Feature.ForeignKey key, TablePlan parent) {
        for (int place = 0; place < key.columns().size(); place++) {
            ColumnMask own = child.concealment().maskOf(key.columns().get(place));
            ColumnMask theirs = parent.concealment().maskOf(key.parentColumns().get(place));
            boolean holds = own == null
                    ? theirs == null
                    : own.kind() == Mask.Kind.SET_NULL || (theirs != null && own.agreesWith(theirs));
            if (!holds) {
                return Optional.of("the column %s is not masked like the one that it refers to"
                        .formatted(key.columns().get(place)));
            }
        }
        return Optional.empty();
    }

    /** Applies to a column that only a partial index's condition reads, as in {@code WHERE deleted_at IS NULL}. */
    private static boolean isTestedForNull(Feature.Index index, String column, ColumnMask mask) {
        List<String> words = Wording.of(index.sql()).words();
        return mask.kind() != Mask.Kind.SET_NULL
                && mask.kind() != Mask.Kind.DERIVED
                && IntStream.range(0, words.size() - 1)
                        .filter(place -> words.get(place).equalsIgnoreCase(column))
                        .allMatch(place -> words.get(place + 1).equals("is"));
    }

    private static String isMasked(String column) {
        return "the column %s is masked".formatted(column);
    }
}
