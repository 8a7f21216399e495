package io.penstock.tests.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.pipeline.PipelineFile;
import io.penstock.model.error.Findings;
import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.tests.events.Event;
import io.penstock.tests.events.Fold;
import io.penstock.tests.events.TopicSet;
import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ConditionTimeoutException;

/** The campaign's source and load, with a broker as the target and a backup beside it. Every record that was ever committed is checked at the end. */
final class KafkaCampaign implements AutoCloseable {
    private static final Set<Fault> OF_A_STREAM = EnumSet.of(
            Fault.KILL_JOB,
            Fault.RESTART_SOURCE,
            Fault.RESTART_TARGET,
            Fault.CUT_SOURCE,
            Fault.CUT_TARGET,
            Fault.STALL_SOURCE,
            Fault.STALL_TARGET,
            Fault.HALF_OPEN_TARGET,
            Fault.LOSE_COMMIT_REPLY,
            Fault.FULL_DISK,
            Fault.WAKE_OLD_JOB);
    /** A request begins with its length, and then its kind. */
    private static final Pattern END_OF_TRANSACTION = Pattern.compile("(?s)\\A.{4}\\x00\\x1A");

    private static final String PROGRESS_TOPIC = "__penstock.faults";

    private final Site site;
    private final Random random;
    private final KafkaBroker broker = new KafkaBroker("", false);
    private final TopicSet topics = new TopicSet(broker, "faults");
    private final Path folder = Folders.createTemporary("penstock-faults-");
    private final Transfers transfers;
    private final List<TcpProxy> toSource;
    private final Path file;
    private final Keeper job;
    private final TargetAdmin progress;
    private Path state = folder.resolve("state");
    private boolean isMigrated;

    KafkaCampaign(Site site, long seed) {
        this.site = site;
        this.random = new Random(seed);
        this.transfers = new Transfers(site, seed);
        this.toSource = site.ports().stream()
                .map(port -> new TcpProxy(port, Duration.ZERO))
                .toList();
        String url = site.url();
        for (TcpProxy proxy : toSource) {
            url = proxy.reroute(url);
        }
        String text = """
                name: faults
                source: {url: "%s", copy-rows-per-second: 5000}
                backup: {path: backup, rollover: {max-changes: 60}}
                flink:
                  parallelism.default: %d
                  execution.checkpointing.interval: 1 s
                  restart-strategy.exponential-delay.max-backoff: 250 ms
                tables:
                """.formatted(url, seed % 3 == 0 ? 2 : 1)
                + RegionalTable.all("EU")
                        .map(table -> "  %s: %s\n".formatted(table.name(), table.entry()))
                        .collect(joining())
                + "target: {url: \"kafka://%s/faults\"}\n";
        broker.awaitReady();
        this.file = Folders.write(
                folder.resolve("pipeline.yaml"), text.replace("%s/faults", broker.proxiedAddress() + "/faults"));
        this.progress = PipelineFile.read(Folders.write(
                        folder.resolve("direct.yaml"), text.replace("%s/faults", broker.address() + "/faults")))
                .scopes()
                .get(0)
                .openTarget();
        this.job = new Keeper(Map.of(), "--recopy", "run", file, "--state-dir", state);
    }

    /** In the shares that they have in the other campaign. */
    static List<Fault> deal(Random random, int count) {
        return Fault.deal(random, 3 * count + 100).stream()
                .filter(OF_A_STREAM::contains)
                .limit(count)
                .toList();
    }

    /** Returns what it has done, for people. */
    String run(List<Fault> faults) {
        for (int number = 0; number < faults.size(); number++) {
            if (number % 8 == 3) {
                awaitAtWork(Phase.LIVE);
                job.noteRecovery();
            } else if (number % 16 == 6) {
                alter();
            }
            awaitAtWork(Phase.CATCHING_UP);
            System.out.printf("%tT fault %d: %s%n", LocalTime.now(ZoneOffset.UTC), number + 1, faults.get(number));
            inflict(faults.get(number), number);
        }
        awaitAtWork(Phase.LIVE);
        transfers.close();
        job.close();
        Cli.Result last = job.runOnce("--until-caught-up");
        assertThat(last.exitCode()).as(last.output()).isZero();
        Fold fold = Fold.of(topics.events());
        RegionalTable.all("EU")
                .forEach(table -> fold.assertEquals(
                        table.name(),
                        site.database(),
                        "SELECT * FROM %s WHERE %s".formatted(table.name(), table.where())));
        Backups.succeed("verify", folder.resolve("backup").toString());
        long live = auditCommits();
        assertThat(live).as("live commits").isPositive();
        return "%d faults; %d refusals that were due; %d live commits".formatted(faults.size(), job.refusals(), live);
    }

    @Override
    public void close() {
        job.close();
        Folders.write(
                Cli.HOME.resolve("tests/target/faults-kafka.log"),
                Files.exists(state.resolve("penstock.log")) ? Folders.read(state.resolve("penstock.log")) : "");
        transfers.close();
        progress.close();
        toSource.forEach(TcpProxy::close);
        broker.close();
        Folders.delete(folder);
    }

    private void inflict(Fault fault, int number) {
        switch (fault) {
            case KILL_JOB -> job.kill();
            case RESTART_SOURCE -> site.restart(random);
            case RESTART_TARGET -> broker.restart();
            case CUT_SOURCE -> toSource.forEach(TcpProxy::cut);
            case CUT_TARGET -> broker.proxy().cut();
            case STALL_SOURCE -> transfers.stall(toSource, random.nextBoolean());
            case STALL_TARGET -> transfers.stall(List.of(broker.proxy()), random.nextBoolean());
            case HALF_OPEN_TARGET -> broker.proxy().orphan();
            case LOSE_COMMIT_REPLY -> loseCommitReply();
            case FULL_DISK -> {
                job.excuse(".*");
                job.fillDisk(true);
                transfers.awaitMore(100);
                job.fillDisk(false);
            }
            case WAKE_OLD_JOB -> wakeOldJob(folder.resolve("state-" + number));
            default -> throw new IllegalArgumentException(fault + " is not a stream's");
        }
    }

    /** The producer would ask again by itself. A kill leaves the stream ahead of the job's mirror. */
    private void loseCommitReply() {
        broker.proxy().loseReplyTo(END_OF_TRANSACTION);
        await("a reply is lost", broker.proxy()::hasLostReply);
        if (random.nextBoolean()) {
            job.kill();
        }
    }

    /** The successor has a copy of the checkpoints and no mirror, as on another machine. */
    private void wakeOldJob(Path copy) {
        job.excuse("ALREADY_RUNNING");
        try (Cli old = job.replaceWith(() -> {
            Commands.run(List.of("cp", "-R", state.toString(), copy.toString()), Wait.LIMIT);
            Folders.delete(copy.resolve("streams"));
            return List.of("run", file, "--state-dir", copy);
        })) {
            state = copy;
            awaitAtWork(Phase.LIVE);
            Keeper.signal(old, "CONT");
            await("the old job has given up", () -> !old.isAlive());
            assertThat(old.awaitExit().lastLine()).as(old.output()).matches(Keeper.LOST_TO_SUCCESSOR);
        }
    }

    /** The column has every row written again, and the new type has a plain table and the linked ones copied again. */
    private void alter() {
        for (String table : List.of("accounts", "cart_lines")) {
            site.migrate(
                    "ALTER TABLE %s %s".formatted(table, isMigrated ? "DROP extra" : "ADD extra integer DEFAULT 1"));
            site.migrate(site.engine().retype(table, "amount", isMigrated ? "integer" : "decimal(12, 0)"));
        }
        isMigrated = !isMigrated;
    }

    /** Returns how many commits were live. Each of those must balance and have its carts whole, and none may have a row of the other region. */
    private long auditCommits() {
        Map<Long, List<ConsumerRecord<String, String>>> commits =
                topics.records(name -> name.contains("faults")).stream()
                        .filter(record -> record.value() != null)
                        .collect(Collectors.groupingBy(KafkaCampaign::placeOf, TreeMap::new, Collectors.toList()));
        Fold fold = new Fold();
        long live = 0;
        for (List<ConsumerRecord<String, String>> commit : commits.values()) {
            boolean isLive = false;
            for (ConsumerRecord<String, String> record : commit) {
                if (record.topic().equals(PROGRESS_TOPIC)) {
                    isLive |= record.value().contains("\"phase\":\"live\"");
                } else {
                    fold.apply(TopicSet.eventOf(record));
                    assertThat(record.value()).doesNotContain("\"US\"");
                }
            }
            if (isLive) {
                live++;
                assertThat(sum(fold, "accounts", "amount") + sum(fold, "ledger", "amount"))
                        .as("the balance")
                        .isZero();
                assertThat(sum(fold, "cart_lines", "amount"))
                        .as("the carts' lines")
                        .isEqualTo(sum(fold, "carts", "total"));
                assertThat(fold.rows("line_notes")).hasSameSizeAs(fold.rows("cart_lines"));
            }
        }
        return live;
    }

    /** An event's timestamp is the place of its commit. */
    private static long placeOf(ConsumerRecord<String, String> record) {
        return record.topic().equals(PROGRESS_TOPIC)
                ? Event.parse(record.value()).path("commit").path("place").asLong()
                : record.timestamp();
    }

    private static long sum(Fold fold, String table, String column) {
        return fold.rows(table).stream()
                .mapToLong(row -> row.get(column).asLong())
                .sum();
    }

    /** So that no fault falls on a job that has yet to start. */
    private void awaitAtWork(Phase least) {
        Set<String> positions = new HashSet<>();
        await("the job is at work", () -> {
            new Findings()
                    .attempt(() -> progress.progress()
                            .filter(now -> now.phase().compareTo(least) >= 0)
                            .ifPresent(now -> positions.add(now.position())));
            return positions.size() > 2 && toSource.get(0).hasClients();
        });
    }

    private void await(String what, Callable<Boolean> condition) {
        try {
            Wait.until(what, () -> {
                job.tend();
                return condition.call();
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Gave up waiting until %s. The job said:%n%s".formatted(what, job.output()), e);
        }
    }
}
