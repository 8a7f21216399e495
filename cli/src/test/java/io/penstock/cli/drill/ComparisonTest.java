package io.penstock.cli.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
    @Test
    void aChangeToATableThatCameLaterHidesNoDifference(@TempDir Path folder) {
        Column id = new Column(
                "id",
                ValueKind.INTEGER,
                "integer",
                null,
                PortableType.of(PortableType.Family.INTEGER, 32),
                false,
                false,
                null);
        TablePlan orders = new TablePlan(
                "postgres",
                new TableSchema(new TableName("public", "orders"), List.of(id), List.of(0)),
                List.of(0),
                null,
                Map.of());
        Row seven = new Row(new byte[][] {Row.cellOf("7")});

        try (Comparison comparison = new Comparison(new Scope("shop", List.of(orders)), folder)) {
            comparison.expect(orders, seven);
            comparison.ignore(RowKey.of(new TableName("public", "newcomer").id(), seven));

            assertThat(comparison.finish("drill", "source").examples())
                    .containsExactly("(id)=(7) of public.orders is missing from the source");
        }
    }
}
