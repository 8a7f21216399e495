package io.penstock.sources.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.row.Row;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.sources.Fuzz;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.shared.plan.Conditions;
import io.penstock.sources.mysql.shared.plan.TermParser;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import java.util.List;
import org.junit.jupiter.api.Test;

class MysqlParsersTest {
    private static final List<Column> COLUMNS = List.of(
            new Column(
                    "n",
                    ValueKind.INTEGER,
                    "int",
                    null,
                    PortableType.of(PortableType.Family.INTEGER, 32),
                    true,
                    false,
                    null),
            new Column(
                    "d", ValueKind.DATE, "date", null, PortableType.of(PortableType.Family.DATE), true, false, null));

    @Test
    void damagedFilters() {
        Fuzz.text(
                List.of(
                        "n BETWEEN -1 AND 5.5e1 AND NOT (`d` IN ('2025-01-01', \"x\\\"\") OR n IS NULL) -- note",
                        "n <=> x'0f' /* a */ XOR d NOT BETWEEN _utf8'a' AND N'b' # c"),
                filter -> new Conditions(COLUMNS)
                        .of(new TermParser(COLUMNS).parse(Tokens.of(filter)))
                        .evaluate(new Row(new byte[][] {Row.cellOf("1"), Row.NULL})));
    }

    @Test
    void damagedPositions() {
        Fuzz.text(
                List.of("binlog-v1:a:9:500", "gtid-v1:a:1-3:5,b:t:7-9", "mariadb-v1:0-1-5,7-1-1"),
                text -> assertThat(MysqlPosition.parse(text).text()).isEqualTo(text));
    }

    @Test
    void aFilterPastItsLimitsIsRefused() {
        TableName table = new TableName("", "t");
        Refusals.requireShortFilter(table, "(".repeat(1000) + "n" + ")".repeat(1000));
        assertThatThrownBy(() -> Refusals.requireShortFilter(table, "(".repeat(1001)))
                .hasMessageContaining("1000 brackets");
        assertThatThrownBy(() -> Refusals.requireShortFilter(table, "n".repeat(100_001)))
                .hasMessageContaining("100000 characters");
    }
}
