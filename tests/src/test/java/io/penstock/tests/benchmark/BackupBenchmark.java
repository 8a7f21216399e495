package io.penstock.tests.benchmark;

import io.penstock.tests.servers.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Option;

/** The options of {@code ./benchmark --backup}, and the measures that they choose. */
final class BackupBenchmark {
    enum Measure {
        COST,
        RESTORE,
        MANIFEST;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(names = "--backup", description = "Measure backups, from Postgres, instead of the contenders.")
    private boolean chosen;

    @Option(
            names = "--measure",
            paramLabel = "NAME",
            split = ",",
            description = "With --backup, the measures: cost, restore, manifest.")
    private List<Measure> measures = List.of(Measure.values());

    @Option(names = "--restore-rows", paramLabel = "N", description = "With --backup, rows to restore.")
    private int restoreRows = 2_000_000;

    @Option(names = "--window", paramLabel = "N", description = "With --backup, the window to compare with window 10.")
    private int window = 10_000;

    boolean isChosen() {
        return chosen;
    }

    int restoreRows() {
        return restoreRows;
    }

    int window() {
        return window;
    }

    void run(int rows, int changes, int runs) throws Exception {
        Path root = Folders.createTemporary("penstock-benchmark-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(root)));
        for (Measure measure : measures) {
            Path folder = Files.createDirectory(root.resolve(measure.toString()));
            System.out.print(
                    switch (measure) {
                        case COST -> new BackupCost(rows, changes, runs).measure(folder);
                        case RESTORE -> new RestoreSpeed(restoreRows, runs).measure(folder);
                        case MANIFEST -> new ManifestCost(window).measure(folder);
                    });
            Folders.delete(folder);
        }
        System.out.printf("%n%s%n", Report.machine());
    }
}
