package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.model.time.Deadline;
import io.penstock.tests.benchmark.CpuTimes.Stage;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** How soon a pipeline of very many small tables is live, and what it then costs while nothing happens. */
final class TableCount {
    private static final int ROWS = 8;
    private static final Duration SETTLING = Duration.ofSeconds(5);
    private static final Duration IDLE = Duration.ofSeconds(20);

    private TableCount() {}

    static Table table() {
        return new Table(
                "Many tables, with the share of a core that is used when idle. " + Report.machine(),
                "Source",
                "Tables",
                "Live after",
                "Idle source",
                "Source by itself",
                "Idle target",
                "Idle Penstock");
    }

    static String[] measure(Source engine, int count) throws Exception {
        try (Source.Started started = engine.start(new Size(ROWS, 0))) {
            Workload first = started.workload();
            first.load();
            List<String> names = IntStream.range(0, count)
                    .mapToObj(number -> "orders_" + number)
                    .toList();
            String like = engine == Source.POSTGRES ? "(LIKE orders INCLUDING ALL)" : "LIKE orders";
            first.source()
                    .execute(names.stream()
                            .map(name -> "CREATE TABLE %1$s %2$s; INSERT INTO %1$s SELECT * FROM orders"
                                    .formatted(name, like))
                            .toArray(String[]::new));
            try (Arena arena = new Arena(new Source.Started(started.description(), first, () -> {}))) {
                return measure(started.description(), arena.newTrial(), names);
            }
        }
    }

    private static String[] measure(String description, Trial trial, List<String> names) throws Exception {
        Workload workload = trial.workload();
        Penstock penstock = new Penstock();
        penstock.prepare(trial, "\"orders_*\"");
        CpuTimes.Meter meter = CpuTimes.Meter.between(workload.source(), trial.target());
        long startNanos = System.nanoTime();
        try (Running running = penstock.start(trial);
                Connection target = trial.target().connect()) {
            TargetWatch.poll("a live pipeline", running, () -> isLive(target));
            double live = (System.nanoTime() - startNanos) / 1e9;
            Deadline.rest(SETTLING);
            CpuTimes before = meter.read(running.pid());
            double ownBefore = running.cpuSeconds();
            Deadline.rest(IDLE);
            CpuTimes idle = meter.read(running.pid()).since(before);
            double own = running.cpuSeconds() - ownBefore;
            running.stop();
            CpuTimes stopped = meter.read(Optional.empty());
            Deadline.rest(IDLE);
            CpuTimes alone = meter.read(Optional.empty()).since(stopped);
            for (String name : names) {
                Contents.requireEqual(workload, new Slice(name, workload.filter(), trial.target()), Set.of());
            }
            return new String[] {
                description,
                format("%,d", names.size()),
                format("%.0f s", live),
                share(idle.of(Stage.SOURCE)),
                share(alone.of(Stage.SOURCE)),
                share(idle.of(Stage.TARGET)),
                share(own)
            };
        }
    }

    private static boolean isLive(Connection target) throws SQLException {
        return Database.queryLong(target, "SELECT count(to_regclass('penstock.progress'))") == 1
                && Database.queryLong(target, "SELECT count(*) FROM penstock.progress WHERE phase = 'live'") == 1;
    }

    private static String share(double seconds) {
        return format("%.1f%%", 100 * seconds / IDLE.toSeconds());
    }
}
