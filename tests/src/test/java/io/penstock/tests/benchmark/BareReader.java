package io.penstock.tests.benchmark;

import io.penstock.tests.vitess.BareVStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Decodes no value, and so shows how fast the cluster itself can stream. */
final class BareReader extends Counter {
    static final String NAME = "bare";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    boolean copies() {
        return false;
    }

    @Override
    public boolean reads(Source source, Variant variant) {
        return source == Source.VITESS;
    }

    @Override
    Counting start(Workload workload, Map<String, String> positions, Path folder) {
        VitessOrders orders = (VitessOrders) workload;
        AtomicLong count = new AtomicLong();
        BareVStream stream = new BareVStream(
                orders.cluster,
                positions,
                orders.table(),
                "select * from " + orders.table(),
                event -> count.addAndGet(event.changeCount()));
        Running running = new Running() {
            @Override
            public void checkAlive() {
                stream.checkAlive();
            }

            @Override
            public void stop() {
                close();
            }

            @Override
            public void close() {
                stream.close();
            }
        };
        return new Counting(running, count::get);
    }
}
