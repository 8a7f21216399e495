package io.penstock.sinks.sql.audit;

import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.PortableDefault.Kind;
import io.penstock.model.structure.ReferenceRules;
import io.penstock.model.structure.Wording;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Says whether one of the target's features does for the application what one of the source's does, whatever their names.
 *
 * @param isOneProduct whether the two servers print an expression alike. If not, expressions on the same columns are taken to agree
 */
record FeatureMatch(TablePlan table, boolean isOneProduct) {
    private static final Set<PortableType.Family> NUMBERS =
            Set.of(PortableType.Family.BOOLEAN, PortableType.Family.INTEGER, PortableType.Family.DECIMAL);

    /** Compares two defaults, of which neither may be a counter. */
    boolean ofDefault(Feature.Default wanted, Feature.Default present) {
        PortableDefault own = wanted.portable();
        PortableDefault other = present.portable();
        if (own.kind() == Kind.CONSTANT && other.kind() == Kind.CONSTANT) {
            return isSameValue(wanted.column(), own.text(), other.text()) || Wording.same(wanted.sql(), present.sql());
        } else if (own.kind() == Kind.EXPRESSION || other.kind() == Kind.EXPRESSION) {
            return isOneProduct ? Wording.same(wanted.sql(), present.sql()) : other.kind() != Kind.NONE;
        }
        return own.kind() == Kind.NONE || (isTime(own) && isTime(other));
    }

    /** A plain index is served by any that begins with its columns. */
    boolean ofIndex(Index wanted, Index present) {
        if (wanted.unique() && !present.unique()) {
            return false;
        } else if (wanted.parts().isEmpty()) {
            return isOneProduct
                    ? Wording.same(withoutStorage(wanted), withoutStorage(present))
                    : isSameSet(wanted.columns(), present.columns());
        } else if (wanted.unique()) {
            return isSameSet(wanted.partColumns(), present.partColumns())
                    && (!wanted.sql().contains("NULLS NOT DISTINCT")
                            || present.sql().contains("NULLS NOT DISTINCT"))
                    && (!isOneProduct || isDeferrable(present) || !isDeferrable(wanted));
        }
        return Collections.indexOfSubList(lower(present.partColumns()), lower(wanted.partColumns())) == 0;
    }

    boolean ofCheck(Feature.Check wanted, Feature.Check present) {
        return isSameSet(wanted.columns(), present.columns())
                && (!isOneProduct || Wording.same(wanted.sql(), present.sql()));
    }

    /** The parent is the wanted one's, by its name on the target. */
    static boolean joinsAlike(Feature.ForeignKey wanted, TableName parent, Feature.ForeignKey present) {
        return present.parent().equals(parent) && pairsOf(wanted).equals(pairsOf(present));
    }

    boolean actsAlike(ReferenceRules wanted, ReferenceRules present) {
        return refusing(wanted.onDelete()) == refusing(present.onDelete())
                && refusing(wanted.onUpdate()) == refusing(present.onUpdate())
                && (!isOneProduct || present.deferrable() || !wanted.deferrable());
    }

    static boolean isSameSet(List<String> one, List<String> other) {
        return Set.copyOf(lower(one)).equals(Set.copyOf(lower(other)));
    }

    /** Other families are spelled in too many ways to be compared between products. */
    private boolean isSameValue(String column, String own, String other) {
        PortableType.Family family = table.source().columns().stream()
                .filter(each -> each.name().equals(column))
                .map(each -> each.portable().family())
                .findFirst()
                .orElse(PortableType.Family.TEXT);
        if (NUMBERS.contains(family)) {
            return asNumber(own).equals(asNumber(other));
        }
        return own.equals(other)
                || (!isOneProduct
                        && (family != PortableType.Family.TEXT
                                || own.stripTrailing().equals(other.stripTrailing())));
    }

    private static String asNumber(String text) {
        String digits = text.equals("t") ? "1" : text.equals("f") ? "0" : text;
        return digits.contains(".") ? digits.replaceFirst("\\.?0*$", "") : digits;
    }

    private static String withoutStorage(Index index) {
        return index.sql().replaceFirst(" WITH \\([^)]*\\)", "");
    }

    private static boolean isDeferrable(Index index) {
        return index.form() == Index.Form.DEFERRABLE || index.form() == Index.Form.DEFERRED;
    }

    private static boolean isTime(PortableDefault value) {
        return value.kind() == Kind.LOCAL_TIME || value.kind() == Kind.UTC_TIME;
    }

    private static ReferenceRules.Action refusing(ReferenceRules.Action action) {
        return action == ReferenceRules.Action.RESTRICT ? ReferenceRules.Action.NO_ACTION : action;
    }

    private static Set<List<String>> pairsOf(Feature.ForeignKey key) {
        return IntStream.range(0, key.columns().size())
                .mapToObj(at ->
                        lower(List.of(key.columns().get(at), key.parentColumns().get(at))))
                .collect(Collectors.toSet());
    }

    /** MySQL's names know no case. */
    private static List<String> lower(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }
}
