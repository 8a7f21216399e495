package io.penstock.model.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.codec.Binary;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RowKeyTest {
    private static final TablePlan ORDERS = new TablePlan(
            "postgres",
            new TableSchema(new TableName("public", "orders"), List.of(column("a"), column("b")), List.of(1, 0)),
            List.of(0, 1),
            null,
            Map.of());

    /** They decide where a key's state is stored. */
    @Test
    void theBytesAndTheHashCodeNeverChange() throws IOException {
        RowKey key = key("a", "7");

        assertThat(HexFormat.of().formatHex(Binary.toBytes(key, RowKey::write)))
                .isEqualTo("9be7098ab6be6d9f" + "04" + "37ff61ff");
        assertThat(key.hashCode()).isEqualTo(2113551986);
    }

    @Test
    void cellsCannotRunIntoEachOther() {
        assertThat(Set.of(key("ab", "c"), key("b", "ca"), key("", "cab"), key("cab", "")))
                .hasSize(4);
        assertThat(RowNames.of(ORDERS, key("", "ÿ"))).isEqualTo("(b, a)=(ÿ, )");
    }

    @Test
    void aChangeWithoutItsKeyIsRefused() {
        assertThatThrownBy(() -> ORDERS.keyOfSourceRow(new Row(new byte[][] {Row.cellOf("a"), Row.ABSENT})))
                .hasMessageContaining("without its key");
    }

    private static RowKey key(String first, String second) {
        return ORDERS.keyOfSourceRow(new Row(new byte[][] {Row.cellOf(first), Row.cellOf(second)}));
    }

    private static Column column(String name) {
        return new Column(
                name,
                ValueKind.EXACT_TEXT,
                "text",
                null,
                PortableType.of(PortableType.Family.TEXT),
                false,
                false,
                null);
    }
}
