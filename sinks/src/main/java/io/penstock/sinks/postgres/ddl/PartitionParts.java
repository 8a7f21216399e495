package io.penstock.sinks.postgres.ddl;

import static io.penstock.dialects.postgres.PostgresSql.literal;
import static io.penstock.dialects.postgres.PostgresSql.quote;

import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.structure.Feature.Statements;
import io.penstock.model.structure.Partition;
import io.penstock.model.table.TableName;

/** Words what is declared on one partition alone, under the source's names. */
final class PartitionParts {
    private PartitionParts() {}

    static Statements of(Partition.Part part) {
        TableName table = part.partition().place().name();
        Feature feature = part.feature();
        if (feature instanceof Index index && index.form() == Index.Form.BARE) {
            String name = quote(new TableName(table.schema(), index.name()));
            return new Statements(
                    "CREATE %sINDEX %s ON %s %s"
                            .formatted(index.unique() ? "UNIQUE " : "", quote(index.name()), quote(table), index.sql()),
                    null,
                    "DROP INDEX IF EXISTS " + name,
                    "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(%s)".formatted(literal(name)),
                    index.unique() ? index.name() : null);
        } else if (feature instanceof Index index) {
            return constraint(table, index.name(), PartitionedIndex.asConstraint(index), true);
        } else if (feature instanceof Feature.Check check) {
            return constraint(table, check.name(), check.sql(), true);
        } else if (feature instanceof Feature.ForeignKey key) {
            return constraint(table, key.name(), key.sql(), false);
        }
        String column = feature.columns().get(0);
        String alteration = "ALTER TABLE %s ALTER COLUMN %s ".formatted(quote(table), quote(column));
        return feature instanceof Feature.Default value
                ? new Statements(
                        alteration + value.sql(), alteration + value.sql(), alteration + "DROP DEFAULT", "", null)
                : new Statements(alteration + "SET NOT NULL", null, alteration + "DROP NOT NULL", "", column);
    }

    private static Statements constraint(TableName table, String name, String definition, boolean refusesRows) {
        return new Statements(
                "ALTER TABLE %s ADD CONSTRAINT %s %s".formatted(quote(table), quote(name), definition),
                null,
                "ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s".formatted(quote(table), quote(name)),
                "SELECT 1 FROM pg_constraint WHERE conrelid = to_regclass(%s) AND conname = %s"
                        .formatted(literal(quote(table)), literal(name)),
                refusesRows ? name : null);
    }
}
