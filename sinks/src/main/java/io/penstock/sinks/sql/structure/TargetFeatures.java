package io.penstock.sinks.sql.structure;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.ledger.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one of the target's tables has, whoever has made it.
 *
 * @param birth as {@link io.penstock.sinks.sql.database.FeatureSql#births} has it; empty if that is not known
 */
record TargetFeatures(TablePlan table, String birth, boolean sameDialect, List<Feature> all) {
    /** Returns the labels under which a feature of that kind and name would be among them; none if they cannot show one. */
    static List<String> labels(Kind kind, String name) {
        if (kind.isIndex() || kind == Kind.KEY) {
            return List.of("the index " + name);
        } else if (kind == Kind.DEFAULT) {
            return List.of("the default for " + name, "the sequence for " + name);
        }
        return Stream.ofNullable(Map.of(
                                Kind.CHECK,
                                "the check ",
                                Kind.FOREIGN_KEY,
                                "the foreign key ",
                                Kind.NOT_NULL,
                                "the NOT NULL on ")
                        .get(kind))
                .map(label -> label + name)
                .toList();
    }

    /** Returns the index among those features that holds the table's key. */
    static Optional<Feature.Index> keyAmong(TablePlan table, List<Feature> features) {
        List<String> key =
                table.output().keyColumns().stream().map(Column::name).toList();
        return features.stream()
                .filter(Feature.Index.class::isInstance)
                .map(Feature.Index.class::cast)
                .filter(index ->
                        !key.isEmpty() && index.unique() && index.partColumns().equals(key))
                .min(Comparator.comparing(index -> index.form() != Feature.Index.Form.PRIMARY));
    }

    Optional<Feature.Index> key() {
        return keyAmong(table, all);
    }

    /** Returns whatever has that entry's name. */
    Optional<Feature> inPlaceOf(Entry entry) {
        List<String> labels = labels(entry.kind(), entry.name());
        return all.stream()
                .filter(feature -> labels.contains(feature.label()))
                // MySQL's primary key has no name of its own, and goes by one that another index can have.
                .filter(feature -> entry.kind() == Kind.KEY
                        || !(feature instanceof Feature.Index index && index.form() == Feature.Index.Form.PRIMARY))
                .filter(feature -> !(feature instanceof Feature.Default value
                        && value.sql().isEmpty()))
                .findFirst();
    }

    boolean lacks(Entry entry) {
        return !labels(entry.kind(), entry.name()).isEmpty() && inPlaceOf(entry).isEmpty();
    }

    /** Returns whether that one of them is certain to be what the job would build, but for its name. */
    boolean isSame(Feature present, Job job) {
        if (present instanceof Feature.Index has && job.feature() instanceof Feature.Index wanted) {
            return has.unique() == (job.kind() == Kind.UNIQUE_INDEX)
                    && (sameDialect
                            ? has.sql().equals(wanted.sql()) && has.form() == wanted.form()
                            : !wanted.parts().isEmpty() && order(has).equals(order(wanted)));
        }
        return present.getClass() == job.feature().getClass()
                && present.definition().equals(job.feature().definition());
    }

    /** Returns whether it does the job's work, as far as can be told of what someone else has worded. */
    boolean serves(Feature present, Job job) {
        if (present instanceof Feature.ForeignKey has && job.feature() instanceof Feature.ForeignKey wanted) {
            return has.columns().equals(wanted.columns()) && has.parentColumns().equals(wanted.parentColumns());
        } else if (present instanceof Feature.Default has
                && job.feature() instanceof Feature.Default wanted
                && !sameDialect) {
            return has.column().equals(wanted.column()) && has.portable().equals(wanted.portable());
        } else if (present instanceof Feature.Index has
                && job.feature() instanceof Feature.Index wanted
                && sameDialect) {
            return has.definition().equals(wanted.definition());
        }
        return isSame(present, job);
    }

    private static List<String> order(Feature.Index index) {
        return index.parts().stream()
                .map(part -> part.descending() + part.column())
                .toList();
    }
}
