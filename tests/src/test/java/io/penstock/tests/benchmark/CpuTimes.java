package io.penstock.tests.benchmark;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Sql;
import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The CPU-seconds that each stage has used so far, as Linux counts them. Elsewhere they are all zero. */
record CpuTimes(Map<Stage, Double> seconds) {
    static final CpuTimes NONE = new CpuTimes(Map.of());

    private static final double TICKS_PER_SECOND = 100;

    /** Those within Penstock are told by how their threads' names begin. */
    enum Stage {
        SOURCE("Source"),
        CUTTING("Cutting", "SourceCoord"),
        READING("Reading", "penstock-copy", "penstock-log"),
        FETCHING("Fetching", "penstock-back"),
        OPERATORS("Operators", "Source: "),
        WRITING("Writing", "penstock-scope", "penstock-target"),
        COLLECTOR("Collector", "GC Thread"),
        COMPILER("Compiler", "C1 Compiler", "C2 Compiler"),
        OTHER("Other"),
        TARGET("Target");

        final String label;
        private final List<String> threads;

        Stage(String label, String... threads) {
            this.label = label;
            this.threads = List.of(threads);
        }
    }

    /** Knows the processes, so that a look takes no connection. */
    record Meter(long source, long target) {
        static Meter between(Database source, Database target) throws SQLException {
            return new Meter(processOf(source), processOf(target));
        }

        CpuTimes read(Optional<Long> contender) {
            Map<Stage, Double> seconds =
                    new EnumMap<>(Map.of(Stage.SOURCE, ofServer(source), Stage.TARGET, ofServer(target)));
            contender.ifPresent(pid -> {
                seconds.put(Stage.OTHER, of(Path.of("/proc/" + pid), false));
                Stream.ofNullable(new File("/proc/%d/task".formatted(pid)).listFiles())
                        .flatMap(Stream::of)
                        .forEach(thread -> addThread(thread.toPath(), seconds));
            });
            return new CpuTimes(seconds);
        }
    }

    double of(Stage stage) {
        return seconds.getOrDefault(stage, 0.0);
    }

    CpuTimes since(CpuTimes earlier) {
        Map<Stage, Double> used = new EnumMap<>(Stage.class);
        seconds.forEach((stage, now) -> used.put(stage, Math.max(0, now - earlier.of(stage))));
        return new CpuTimes(used);
    }

    private static void addThread(Path thread, Map<Stage, Double> seconds) {
        String name = read(thread.resolve("comm"));
        Stream.of(Stage.values())
                .filter(stage -> stage.threads.stream().anyMatch(name::startsWith))
                .forEach(stage -> {
                    double used = of(thread, false);
                    seconds.merge(stage, used, Double::sum);
                    seconds.merge(Stage.OTHER, -used, Double::sum);
                });
    }

    /** Zero for Vitess, which is many processes. */
    private static long processOf(Database database) throws SQLException {
        if (database.url().getScheme().equals("vitess")) {
            return 0;
        }
        try (Connection connection = database.connect()) {
            String file = database.isPostgres()
                    ? Sql.query(connection, "SELECT pg_read_file('postmaster.pid')")
                            .get(0)
                    : read(Path.of(Sql.query(connection, "SELECT @@pid_file").get(0)));
            return file.lines().findFirst().map(Long::parseLong).orElse(0L);
        }
    }

    private static double ofServer(long pid) {
        return of(Path.of("/proc/" + pid), true)
                + Stream.of(read(Path.of("/proc/%1$d/task/%1$d/children".formatted(pid)))
                                .split(" "))
                        .filter(child -> !child.isBlank())
                        .mapToDouble(child -> of(Path.of("/proc", child), false))
                        .sum();
    }

    private static double of(Path process, boolean withEndedChildren) {
        String stat = read(process.resolve("stat"));
        return Stream.of(stat.substring(stat.lastIndexOf(')') + 1).split(" "))
                        .skip(12)
                        .limit(withEndedChildren ? 4 : 2)
                        .mapToLong(Long::parseLong)
                        .sum()
                / TICKS_PER_SECOND;
    }

    /** Empty for a process that has just ended. */
    private static String read(Path file) {
        try {
            return Folders.read(file);
        } catch (UncheckedIOException e) {
            return "";
        }
    }
}
