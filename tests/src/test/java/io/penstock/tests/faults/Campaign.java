package io.penstock.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.feedback.Term;
import io.penstock.tests.masks.Markers;
import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** One fault after another, on a job and a follower that are processes of their own. The seed fixes the faults, but not their moments. */
final class Campaign implements AutoCloseable {
    // A driver sends the word only once on each connection, and then the bare execution of a statement without
    // parameters.
    static final Pattern COMMIT = Pattern.compile("(?s)COMMIT|\\AB.{4}\\x00S_\\d+\\x00{7}E.{9}S.{4}\\z");
    private static final Pattern MANIFEST = Pattern.compile("\"kind\":\"(incremental|full)\"");
    private static final String NO_WAY_ON =
            "TARGET_DIVERGED|TARGET_NOT_EMPTY|BACKUP_NOT_EMPTY|BACKUP_DIVERGED|POSITION_LOST";

    private static final int COPY_RATE = 5000;
    /** At this rate the first copy outlasts all of its faults. */
    private static final int SLOW_COPY_RATE = 40;

    private final Random random;
    private final boolean thorough;
    private final Stage stage;
    private final Transfers transfers;
    // Null without masks.
    private final People people;
    private final List<Auditor> auditors = new ArrayList<>();
    private final Keeper job;
    private final Map<String, Integer> byPhase = new TreeMap<>();
    private final List<String> history = new ArrayList<>();
    private final TestDatabase target;
    private Keeper follower;
    private Path state;
    private boolean hasSnapshot;
    private boolean isMigrated;

    /** Even seeds have two scopes. A thorough campaign also has faults in its first copy, and in its last restore. */
    Campaign(Site site, long seed, boolean masks, boolean thorough) {
        this.thorough = thorough;
        random = new Random(seed);
        transfers = new Transfers(site, seed);
        people = masks ? new People(site, seed) : null;
        stage = new Stage(
                site,
                seed % 2 == 0 ? List.of("EU", "US") : List.of("EU"),
                seed % 3 == 0 ? 2 : 1,
                masks,
                thorough ? SLOW_COPY_RATE : COPY_RATE);
        target = stage.targets.get("EU");
        state = stage.folder.resolve("state");
        job = new Keeper(stage.environment(), "--recopy", "run", stage.file, "--state-dir", state);
        stage.targets.forEach((region, copy) -> auditors.add(new Auditor(copy, region)));
        auditors.add(new Auditor(stage.followed, "EU"));
    }

    /** Returns what it has done, for people. */
    String run(List<Fault> faults) {
        if (thorough) {
            for (Fault fault : Fault.dealForFirstCopy(random, stage.targets.size() > 1)) {
                assertThat(strike(fault)).isEqualTo("copying");
            }
            transfers.awaitMore(100);
            stage.setCopyRate(COPY_RATE);
            job.kill();
        }
        for (int index = 0; index < faults.size(); index++) {
            if (index % 8 == 3) {
                awaitLive();
            } else if (index % 16 == 6) {
                alter();
            }
            strike(faults.get(index));
        }
        awaitLive();
        transfers.close();
        Stream.ofNullable(people).forEach(People::close);
        requireEqual();
        if (people != null) {
            Cli.Result verified = Cli.runHere("verify", stage.file, "--state-dir", state);
            assertThat(verified.exitCode()).as(verified.output()).isZero();
            new MarkerSearch(stage, job.allOutput() + follower.allOutput()).requireNone();
        }
        return "%d faults, by phase %s; %d refusals that were due; %d looks at live copies"
                .formatted(
                        history.size(),
                        byPhase,
                        job.refusals(),
                        auditors.stream().mapToLong(Auditor::liveLooks).sum());
    }

    @Override
    public void close() {
        job.close();
        Stream.ofNullable(follower).forEach(Keeper::close);
        // For whoever has to find out why a campaign has failed.
        Folders.write(
                Cli.HOME.resolve(
                        "tests/target/faults-%s.log".formatted(stage.site.url().replaceFirst(":.*", ""))),
                Files.exists(state.resolve("penstock.log")) ? Folders.read(state.resolve("penstock.log")) : "");
        auditors.forEach(Auditor::close);
        transfers.close();
        Stream.ofNullable(people).forEach(People::close);
        stage.close();
    }

    /** Returns the phase in which the fault fell. */
    private String strike(Fault fault) {
        awaitAtWork();
        String phase = progressOf(target).replaceFirst(" .*", "");
        byPhase.merge(phase, 1, Integer::sum);
        history.add(fault + " while " + phase);
        System.out.printf(
                "%tT fault %d: %s%n", LocalTime.now(ZoneOffset.UTC), history.size(), history.get(history.size() - 1));
        inflict(fault);
        return phase;
    }

    private void inflict(Fault fault) {
        switch (fault) {
            case KILL_JOB -> job.kill();
            case KILL_FOLLOWER -> follower().kill();
            case KILL_COMPACTION -> killCompaction();
            case RESTART_SOURCE -> stage.site.restart(random);
            case RESTART_TARGET -> restartTarget();
            case RESTART_STORE -> stage.store.restart();
            case CUT_SOURCE -> stage.toSource.forEach(TcpProxy::cut);
            case CUT_TARGET -> stage.toTarget.cut();
            case CUT_STORE -> stage.toStore.cut();
            case STALL_SOURCE -> stall(stage.toSource);
            case STALL_TARGET -> stall(List.of(stage.toTarget));
            case STALL_STORE -> stall(List.of(stage.toStore));
            case SILENCE_SOURCE -> silence(stage.toSource);
            case SILENCE_TARGET -> silence(List.of(stage.toTarget));
            case SILENCE_STORE -> silence(List.of(stage.toStore));
            case HALF_OPEN_SOURCE -> stage.toSource.forEach(TcpProxy::orphan);
            case HALF_OPEN_TARGET -> stage.toTarget.orphan();
            case LOSE_COMMIT_REPLY -> loseReply(stage.toTarget, COMMIT);
            case LOSE_MANIFEST_REPLY -> loseReply(stage.toStore, MANIFEST);
            case FULL_DISK -> fillDisk();
            case WAKE_OLD_JOB -> wakeOldJob();
            case ROLL_BACK_TARGET -> rollBackTarget();
            case FAIL_OVER -> failOver();
        }
    }

    /** The column comes or goes without a copy. The new type has a plain table and the linked ones copied again, so that the next faults fall into that. */
    private void alter() {
        if (people != null) {
            stage.site.migrate("ALTER TABLE people "
                    + (isMigrated ? "DROP extra" : "ADD extra varchar(20) DEFAULT '%s'".formatted(Markers.PLANTED)));
            stage.site.migrate(
                    "ALTER TABLE calls RENAME COLUMN " + (isMigrated ? "mobile TO phone" : "phone TO mobile"));
        }
        for (String table : List.of("accounts", "cart_lines")) {
            // With masks, a new column is held back, and only the people's tables are compared without theirs.
            if (people == null) {
                stage.site.migrate("ALTER TABLE %s %s"
                        .formatted(table, isMigrated ? "DROP extra" : "ADD extra integer DEFAULT 1"));
            }
            stage.site.migrate(stage.site.engine().retype(table, "amount", isMigrated ? "integer" : "decimal(12, 0)"));
        }
        isMigrated = !isMigrated;
    }

    private void stall(List<TcpProxy> proxies) {
        transfers.stall(proxies, random.nextBoolean());
    }

    /** Nothing ends these connections but the job's own timeouts, and no other fault comes until the job writes everywhere again. */
    private void silence(List<TcpProxy> proxies) {
        awaitLive();
        proxies.forEach(TcpProxy::silence);
        transfers.awaitMore(20);
        awaitLive();
        long window = Backups.newestWindow(stage.backup);
        await("the backup goes on", () -> Backups.newestWindow(stage.backup) > window);
    }

    private void loseReply(TcpProxy proxy, Pattern request) {
        proxy.loseReplyTo(request);
        await("a reply is lost", proxy::hasLostReply);
    }

    private void killCompaction() {
        follower();
        try (Cli compaction =
                Cli.start(stage.environment(), "backup", "compact", stage.toStore.reroute(stage.backup))) {
            long goal = transfers.done() + 40 + random.nextInt(200);
            await("it has run for a while", () -> !compaction.isAlive() || transfers.done() > goal);
        }
    }

    private void restartTarget() {
        if (hasSnapshot) {
            stage.targetServer.restart();
        } else {
            stage.targetServer.takeDiskSnapshot();
            hasSnapshot = true;
        }
    }

    private void rollBackTarget() {
        if (!hasSnapshot) {
            restartTarget();
            awaitLive();
            transfers.awaitMore(100);
        }
        job.excuse(NO_WAY_ON);
        follower().excuse(NO_WAY_ON);
        stage.targetServer.restoreDiskSnapshot();
    }

    private void failOver() {
        job.excuse(NO_WAY_ON);
        stage.site.failOver();
        IntStream.range(0, stage.toSource.size())
                .forEach(index ->
                        stage.toSource.get(index).pointAt(stage.site.ports().get(index)));
    }

    /** Nor can it write its last line. */
    private void fillDisk() {
        job.excuse(".*");
        job.fillDisk(true);
        transfers.awaitMore(100);
        job.fillDisk(false);
    }

    /** The successor has a copy of the state, as on another machine. The old job wakes as soon as that has taken over, and must lose. */
    private void wakeOldJob() {
        awaitLive();
        long term = Term.ofEpoch(epochOf(target)).number();
        job.excuse(NO_WAY_ON + "|ALREADY_RUNNING");
        Path copy = stage.folder.resolve("state-" + history.size());
        try (Cli old = job.replaceWith(() -> {
            Commands.run(List.of("cp", "-R", state.toString(), copy.toString()), Wait.LIMIT);
            return List.of("run", stage.file, "--state-dir", copy);
        })) {
            state = copy;
            await(
                    "the successor has taken over",
                    () -> stage.targets.values().stream()
                            .allMatch(each -> Term.ofEpoch(epochOf(each)).number() > term));
            Keeper.signal(old, "CONT");
            await("the old job has given up", () -> !old.isAlive());
            assertThat(old.awaitExit().lastLine()).as(old.output()).matches(Keeper.LOST_TO_SUCCESSOR);
            awaitLive();
        }
    }

    private static long epochOf(TestDatabase copy) {
        String[] words = progressOf(copy).split(" ", -1);
        return words.length < 2 ? 0 : Long.parseLong(words[1]);
    }

    /** It starts once there is a backup to follow. */
    private Keeper follower() {
        if (follower == null) {
            await(
                    "the backup has a restore point",
                    () -> Backups.windows(stage.backup).stream()
                            .anyMatch(window -> window.get("live").asBoolean()));
            follower = new Keeper(
                    stage.environment(),
                    "--replace",
                    "restore",
                    stage.toStore.reroute(stage.backup),
                    "--target",
                    stage.throughProxy(stage.followed),
                    "--follow",
                    "--on-drop",
                    "drop",
                    "--parallelism",
                    1);
        }
        return follower;
    }

    /** So that no fault falls on a job that has yet to start. */
    private void awaitAtWork() {
        AtomicReference<String> first = new AtomicReference<>("");
        await("the job is at work", () -> {
            String now = progressOf(target);
            return !now.isEmpty()
                    && !first.compareAndSet("", now)
                    && !now.equals(first.get())
                    && stage.toSource.get(0).hasClients();
        });
    }

    private void awaitLive() {
        for (int times = 0; times < 3; times++) {
            awaitAtWork();
        }
        await("the target is live", () -> progressOf(target).startsWith("live"));
        job.noteRecovery();
        follower();
    }

    /** The phase, and then what changes with every write; empty while that cannot be read. */
    private static String progressOf(TestDatabase copy) {
        try {
            return copy
                    .query(
                            "SELECT concat_ws(' ', CASE WHEN definition ~ '@stale|@copying' AND epoch > 0 THEN 'recopying' ELSE phase END, epoch, copied_rows, log_position) FROM penstock.progress")
                    .stream()
                    .findFirst()
                    .orElse("");
        } catch (IllegalStateException awayOrNotYetMade) {
            copy.disconnect();
            return "";
        }
    }

    private void await(String what, Callable<Boolean> condition) {
        try {
            Wait.until(what, () -> {
                auditors.forEach(Auditor::requireNoViolation);
                job.tend();
                Stream.ofNullable(follower).forEach(Keeper::tend);
                return condition.call();
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(
                    "Gave up waiting until %s. The job said:%n%s%nThe follower said:%n%s"
                            .formatted(what, job.output(), follower == null ? "" : follower.output()),
                    e);
        }
    }

    private void requireEqual() {
        stage.targets.forEach(this::awaitEqual);
        job.close();
        Cli.Result last = job.runOnce("--until-caught-up");
        assertThat(last.exitCode()).as(last.output()).isZero();
        awaitFollower();
        Backups.succeed("verify", stage.backup);
        TestDatabase restored = stage.newDatabase();
        if (thorough) {
            new FaultyRestore(stage, restored).run();
        } else {
            new Restore(stage.backup, restored).run();
        }
        TableContents.assertHeldBy(restored, expected("EU"));
        assertThat(hasPeople("EU", restored)).as("the restore has the people").isTrue();
        stage.targets.forEach((region, copy) -> TableContents.assertHeldBy(copy, expected(region)));
        auditors.forEach(Auditor::requireNoViolation);
        assertThat(auditors.get(0).liveLooks()).as("looks at the live target").isPositive();
    }

    /** One that has started over has the whole chain to read, so it fails only by standing still. */
    private void awaitFollower() {
        Set<String> seen = new HashSet<>();
        while (!isEqual("EU", stage.followed)) {
            try {
                Wait.until("the follower moves on", () -> {
                    follower.tend();
                    String position = progressOf(stage.followed).replaceFirst(".* ", "");
                    return seen.add(position) || isEqual("EU", stage.followed);
                });
            } catch (ConditionTimeoutException e) {
                throw new AssertionError(
                        "The follower differs from the source, at %s. It said:%n%s"
                                .formatted(progressOf(stage.followed), follower.output()),
                        e);
            }
        }
    }

    private void awaitEqual(String region, TestDatabase copy) {
        await("the target equals the source", () -> isEqual(region, copy));
    }

    private boolean isEqual(String region, TestDatabase copy) {
        try {
            return expected(region).entrySet().stream()
                            .allMatch(table ->
                                    TableContents.of(copy, table.getKey()).equals(table.getValue()))
                    && hasPeople(region, copy);
        } catch (IllegalStateException awayOrBeingAltered) {
            copy.disconnect();
            return false;
        }
    }

    private boolean hasPeople(String region, TestDatabase copy) {
        return people == null
                || RegionalTable.in(region, People.TABLES.stream())
                        .allMatch(table -> copy.rows(table.name(), People.PLAIN_COLUMNS, "true")
                                .equals(stage.site.database().rows(table.name(), People.PLAIN_COLUMNS, table.where())));
    }

    private Map<String, TableContents> expected(String region) {
        TestDatabase source = stage.site.database();
        return RegionalTable.all(region)
                .collect(Collectors.toMap(
                        RegionalTable::name, table -> TableContents.of(source, table.name(), table.where())));
    }
}
