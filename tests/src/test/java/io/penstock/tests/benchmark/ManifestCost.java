package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.tests.benchmark.GrowingChain.Written;
import io.penstock.tests.servers.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The time that a window takes to write early in a chain, and late in one. */
record ManifestCost(int lateWindow) {
    private static final int EARLY_WINDOW = 10;
    private static final int WINDOWS_EACH_SIDE = 8;
    private static final int SOURCE_ROWS = 1000;

    Table measure(Path folder) throws Exception {
        System.err.println("Manifests: taking a small backup");
        Path first;
        try (PostgresServer source = Source.newPostgres()) {
            Workload orders = new UnfilteredOrders(Database.createOn(source), SOURCE_ROWS);
            orders.load();
            first = FirstWindow.take(orders, folder);
        }

        List<Written> early = new ArrayList<>();
        List<Written> late = new ArrayList<>();
        try (GrowingChain shortChain = new GrowingChain(copy(first, folder.resolve("short")));
                GrowingChain longChain = new GrowingChain(copy(first, folder.resolve("long")))) {
            System.err.printf("  writing %d windows%n", lateWindow);
            longChain.growTo(lateWindow - WINDOWS_EACH_SIDE - 1);
            shortChain.growTo(EARLY_WINDOW - WINDOWS_EACH_SIDE - 1);
            // In turns, so that both meet the same compiled code and the same disk.
            for (int offset = -WINDOWS_EACH_SIDE; offset <= WINDOWS_EACH_SIDE; offset++) {
                early.add(shortChain.addWindow());
                late.add(longChain.addWindow());
            }
            shortChain.verify();
            longChain.verify();
            System.err.println("  both chains pass verification");
        }

        String caption = format("Writing a window of one change. Medians of %d windows around each.", early.size());
        Table table = new Table(caption, "Window", "Time", "Manifest");
        table.add(cells(EARLY_WINDOW, early));
        table.add(cells(lateWindow, late));
        return table;
    }

    private static Path copy(Path original, Path copy) throws IOException {
        try (Stream<Path> paths = Files.walk(original)) {
            for (Path path : paths.toList()) {
                Files.copy(path, copy.resolve(original.relativize(path)));
            }
        }
        return copy;
    }

    private static String[] cells(int window, List<Written> written) {
        return new String[] {
            format("%,d", window),
            format("%.2f ms", Median.seconds(written, Written::time) * 1000),
            format("%,.0f bytes", Median.of(written, Written::manifestBytes))
        };
    }
}
