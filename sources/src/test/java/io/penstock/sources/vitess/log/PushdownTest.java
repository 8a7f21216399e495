package io.penstock.sources.vitess.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.ServingPlan;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which terms are pushed. That no matching row is dropped by them is shown on a real cluster. */
class PushdownTest {
    private static final TableSchema TABLE = new TableSchema(
            new TableName("", "t"),
            List.of(
                    column("n", ValueKind.INTEGER, "int", null),
                    column("exact", ValueKind.OTHER, "varchar(8)", "utf8mb4_0900_ai_ci"),
                    column("padded", ValueKind.OTHER, "varchar(8)", "utf8mb4_bin"),
                    column("day", ValueKind.DATE, "date", null),
                    column("f", ValueKind.OTHER, "float", null)),
            List.of(0));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            24 | exact = "it's" AND padded = 'EU' AND f = 1    | `exact` = 'it''s'
            24 | n BETWEEN 1 AND 5 AND (day = '2025-01-01')    | `n` >= 1 and `n` <= 5 and `day` = '2025-01-01'
            24 | n = -5 OR n = 2                               | `n` in (-5, 2)
            24 | NOT (n < 2 OR exact IN ('a', 'b') OR f IS NULL) | `n` >= 2 and `exact` != 'a' and `exact` != 'b' and `f` is not null
            24 | n > -5 AND day < '2025-01-01' AND exact > 'a' | ~~
            24 | n = 1 OR exact = 'a'                          | ~~
            24 | n = 1 AND n = 2 OR n = 3                      | ~~
            24 | n = 1 AND n = 2 XOR n = 3                     | ~~
            24 | NOT (n = 1 AND exact = 'a')                   | ~~
            24 | n + 1 BETWEEN 0 AND n = 1                     | ~~
            24 | exact = 1 AND n = '1' AND n IN (1, NULL)      | ~~
            21 | n IN (1, 2) AND f IS NULL AND n < 9           | `n` < 9
            """)
    void onlyWhatEveryMatchingRowPasses(int version, String where, String pushed) {
        TablePlan plan = new TablePlan(
                "mysql", TABLE, List.of(0), new Filter(where, List.of(), new Condition.Opaque()), Map.of());

        assertThat(String.join(" and ", Pushdown.of(plan, version).pushed())).isEqualTo(pushed);
    }

    @Test
    void nothingOfATableThatAnyScopeLinks() {
        TablePlan plain = new TablePlan(
                "mysql", TABLE, List.of(0), new Filter("n = 1", List.of(0), new Condition.Opaque()), Map.of());
        Link.Side side = new Link.Side(TABLE.columns().get(0));
        Link link = new Link(
                Link.Kind.REFERENCED_BY,
                TABLE.name(),
                TABLE.name(),
                List.of(new Link.Pair(side, side, Link.Form.BYTES)),
                false,
                false);
        TablePlan linked = plain.linked(
                new Membership(Family.byTable(List.of(link)).get(TABLE.name()), Membership.Start.ALL, null));

        assertThat(Pushdown.of(plain, 24).pushed()).isNotEmpty();
        assertThat(Pushdown.of(linked.watching(List.of(plain)), 24).pushed()).isEmpty();
        assertThat(Pushdown.of(ServingPlan.of(List.of(plain, linked)), 24).pushed())
                .isEmpty();
    }

    private static Column column(String name, ValueKind kind, String type, String collation) {
        return new Column(name, kind, type, collation, PortableType.of(PortableType.Family.TEXT), true, false, null);
    }
}
