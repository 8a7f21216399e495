package io.penstock.tests.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.events.Event;
import io.penstock.tests.events.TopicSet;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Penstock and Debezium, each writing the unfiltered workload to one broker: a copy, a stop, a backlog and a catch-up. */
final class KafkaSpeed {
    private static final String TABLE = "orders";
    /** For how long a topic that has enough records must stand still. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    private final Size size;
    private final List<String> names;
    private final int runs;

    /** In thousands of rows a second. */
    private record Rates(double copy, double catchUp, double cpuSeconds) {}

    KafkaSpeed(int rows, int changes, int runs, List<String> chosen) {
        this.size = new Size(Variant.UNFILTERED, TABLE, rows, changes);
        this.names =
                Stream.of(Penstock.NAME, Debezium.NAME).filter(chosen::contains).toList();
        this.runs = runs;
    }

    Table measure(Source source) throws Exception {
        new Debezium().build();
        Map<String, List<Rates>> results = new LinkedHashMap<>();
        String description = "";
        for (int run = 1; run <= runs; run++) {
            System.err.printf("Run %d of %d, from %s%n", run, runs, source);
            Path folder = Folders.createTemporary("penstock-benchmark-");
            try (Arena arena = new Arena(source, size);
                    KafkaBroker broker = new KafkaBroker("log.cleanup.policy=compact", true)) {
                description = arena.description();
                run(arena.workload(), broker.awaitReady(), folder)
                        .forEach((name, rates) -> results.computeIfAbsent(name, any -> new ArrayList<>())
                                .add(rates));
            } finally {
                Folders.delete(folder);
            }
        }
        Table table = new Table(
                Report.format(
                        "From %s into Kafka, in thousands of rows a second: medians of %d, for %,d rows and %,d changes. %s",
                        description, runs, size.rows(), size.changes(), Report.machine()),
                "Contender",
                "Copy",
                "Catch-up",
                "Its CPU-seconds in the catch-up");
        results.forEach((name, all) -> table.add(
                name,
                Report.format("%.0f", Median.of(all, Rates::copy)),
                Report.format("%.0f", Median.of(all, Rates::catchUp)),
                Report.format("%.1f", Median.of(all, Rates::cpuSeconds))));
        return table;
    }

    static Running startPenstock(Database source, String table, TopicSet topics, Path folder) throws IOException {
        Path file = Folders.write(
                folder.resolve("pipeline.yaml"),
                "name: benchmark\nsource: {url: \"%s\"}\ntables: {%s: }\ntarget: {url: \"%s\"}\n"
                        .formatted(source.url(), table, topics.url()));
        return new JvmProcess(Penstock.NAME, Penstock.command("run", file.toString()), JvmProcess.StopBy.SIGTERM);
    }

    private Map<String, Rates> run(Workload workload, KafkaBroker broker, Path folder) throws Exception {
        workload.load();
        Map<String, Double> copies = new HashMap<>();
        for (String name : names) {
            copies.put(
                    name,
                    time(new TopicSet(broker, name), workload, size.rows(), folder)
                            .copy());
        }
        workload.writeBacklog();
        Map<String, Rates> rates = new LinkedHashMap<>();
        for (String name : names) {
            Rates found = time(new TopicSet(broker, name), workload, size.changes(), folder);
            rates.put(name, new Rates(copies.get(name), found.catchUp(), found.cpuSeconds()));
            requireEqual(workload, new TopicSet(broker, name));
        }
        return rates;
    }

    /** From the first record that the broker has to the last, which for Penstock is a commit's marker. */
    private Rates time(TopicSet topics, Workload workload, long expected, Path folder) throws Exception {
        String topic = "%s.%s.%s"
                .formatted(
                        topics.prefix(),
                        workload.source().isPostgres()
                                ? "public"
                                : workload.source().name(),
                        TABLE);
        try (KafkaConsumer<String, String> consumer = topics.newConsumer("read_uncommitted")) {
            Callable<Long> records =
                    () -> consumer.endOffsets(TopicSet.partitions(consumer, topic::equals)).values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
            long before = records.call();
            try (Running running = topics.prefix().equals(Penstock.NAME)
                    ? startPenstock(workload.source(), TABLE, topics, folder)
                    : Debezium.startIntoKafka(workload.source(), TABLE, topics, folder)) {
                TargetWatch.poll("the first record", running, () -> records.call() > before);
                long first = System.nanoTime();
                double cpuAtFirst = running.cpuSeconds();
                long[] last = {first, before};
                double[] cpu = {0};
                Wait.patiently("the last record")
                        .atMost(Trial.PHASE_TIMEOUT)
                        .pollInterval(Duration.ofMillis(50))
                        .until(() -> {
                            running.checkAlive();
                            long now = records.call();
                            if (now != last[1]) {
                                last[0] = System.nanoTime();
                                last[1] = now;
                                cpu[0] = running.cpuSeconds() - cpuAtFirst;
                            }
                            return now >= before + expected && System.nanoTime() - last[0] > QUIET.toNanos();
                        });
                running.stop();
                double rate = expected / ((last[0] - first) / 1e6);
                System.err.printf("  %s: %.0f thousand a second, in %.1f CPU-seconds%n", topics.prefix(), rate, cpu[0]);
                return new Rates(rate, rate, cpu[0]);
            }
        }
    }

    /** Folds the topic into a hash of each row, by its id. */
    private void requireEqual(Workload workload, TopicSet topics) throws SQLException {
        int[] hashes = new int[size.rows() + size.changes() + 1];
        topics.read(name -> name.startsWith(topics.prefix() + "."), record -> {
            JsonNode row =
                    record.value() == null ? null : Event.parse(record.value()).get("after");
            hashes[Event.parse(record.key()).get("id").asInt()] = row == null || row.isNull()
                    ? 0
                    : row.valueStream().map(JsonNode::asText).toList().hashCode();
        });
        try (Connection connection = workload.source().connect()) {
            ResultSet rows = workload.source().stream(connection, "SELECT * FROM " + TABLE);
            while (rows.next()) {
                List<String> cells = new ArrayList<>();
                for (int place = 1; place <= rows.getMetaData().getColumnCount(); place++) {
                    cells.add(
                            rows.getMetaData().getColumnType(place) == Types.TIMESTAMP
                                    ? Long.toString(ChronoUnit.MICROS.between(
                                            LocalDate.EPOCH.atStartOfDay(), rows.getObject(place, LocalDateTime.class)))
                                    : rows.getString(place));
                }
                hashes[rows.getInt(1)] -= cells.hashCode();
            }
        }
        IntStream.range(0, hashes.length)
                .filter(id -> hashes[id] != 0)
                .findFirst()
                .ifPresent(id -> {
                    throw new IllegalStateException(
                            "The topic of %s has the row %d wrong".formatted(topics.prefix(), id));
                });
    }
}
