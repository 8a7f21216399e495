package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.events.EventSuite;
import io.penstock.tests.servers.Folders;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class VitessEventsTest extends EventSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    /** Without the suite's link, which would cross shards. */
    @Test
    @Override
    protected void aCrashRepeatsNothingEvenIfTheLocalCopyIsLostWithIt() {
        sync.withoutPeriodicCheckpoints().start();
        news();
        sync.stop().start().catchUp();
        source.execute("UPDATE orders SET region = 'EU' WHERE id = 3");
        assertThat(newSummaries()).containsExactly("c orders 3");

        sync.crash();
        Folders.delete(sync.stateDirectory().resolve("streams"));
        source.execute("UPDATE orders SET region = 'US' WHERE id = 1");
        sync.start();

        assertThat(newSummaries()).containsExactly("d orders 1");
        assertOrdersAreRight();
    }
}
