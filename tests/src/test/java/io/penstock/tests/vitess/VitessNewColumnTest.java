package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A new column is described by the catalog, which is newer than the stream. */
@Tag("long")
class VitessNewColumnTest {
    @Test
    void rowsAreNotLiveWhileItsCharacterSetCanHaveChangedSince() {
        try (Orders orders = new Orders(Servers.sharedVitess());
                LogProbe log = new LogProbe(orders.sync.wholeTable("orders"))) {
            orders.execute("ALTER TABLE orders ADD city varchar(8) CHARACTER SET latin1");
            orders.execute("ALTER TABLE orders MODIFY city varchar(8) CHARACTER SET utf8mb4");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "orders");

            assertThat(log.columnsOf("orders")).contains("city");
            assertThat(log.isBeforeRaisedHorizon()).isTrue();
        }
    }
}
