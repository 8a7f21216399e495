package io.penstock.tests.stream;

import io.penstock.api.PenstockSource;
import io.penstock.api.ScopedChange;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.junit.jupiter.api.Test;

/** A sink outside Flink keeps what an undone run gave it. */
class UndoneCopyTest {
    private static final Set<String> OUTSIDE = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean FAILED = new AtomicBoolean();
    private static PostgresDatabase source;

    @Test
    void aRowThatIsGoneWhenItsChunkIsReadAgainIsStillDeleted() throws Exception {
        source = PostgresDatabase.source(Servers.sharedPostgres());
        source.execute(Manual.SHOP);
        try (UserJob job = new UserJob()) {
            PenstockSource.of("undone", source.url())
                    .table("orders", "region = 'EU'")
                    .addTo(job.environment())
                    .addSink(new FailingOnce());
            job.start().await("the copy fails", FAILED::get);
            job.await("the sink has only the matching rows", () -> OUTSIDE.equals(Set.of("2", "3")));
        } finally {
            source.release();
        }
    }

    private static final class FailingOnce implements SinkFunction<ScopedChange> {
        @Override
        public void invoke(ScopedChange change, Context context) {
            String id = change.key().get("id");
            if (change.kind() == ScopedChange.Kind.OUT) {
                OUTSIDE.remove(id);
            } else if (OUTSIDE.add(id) && id.equals("1") && !FAILED.getAndSet(true)) {
                source.execute("UPDATE orders SET region = 'US' WHERE id = 1");
                throw new IllegalStateException("The test fails this sink");
            }
        }
    }
}
