package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.scope.ScopeDefinition;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The file and standard output. */
class FileTargetTest extends EventSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Test
    void killsLeaveEveryChangeOnceAndNoLineTornOrTakenBack() {
        sync.withoutPeriodicCheckpoints();
        AtomicInteger updates = new AtomicInteger();
        String earlier = "";
        try (Load load = new Load(
                source::execute,
                Duration.ofMillis(2),
                any -> "UPDATE orders SET amount = %d WHERE id = 1".formatted(updates.incrementAndGet()))) {
            for (int kill = 0; kill < 2; kill++) {
                int before = outlet.events().size();
                try (Cli job = Cli.start("run", sync.file())) {
                    job.awaitWhileRunning(
                            "it writes",
                            () -> outlet.events().size() > before + 50
                                    && job.output().contains("live"));
                    job.kill();
                }
                assertThat(Folders.read(file())).startsWith(earlier);
                earlier = Folders.read(file());
            }
        }
        sync.start();
        List<Event> events = news();

        assertThat(Folders.read(file())).startsWith(earlier).endsWith("}\n");
        List<Integer> amounts = events.stream()
                .filter(event -> event.op().equals("u"))
                .map(event -> event.after().get("amount").asInt())
                .toList();
        assertThat(amounts)
                .hasSizeGreaterThan(100)
                .isEqualTo(IntStream.rangeClosed(amounts.get(0), updates.get())
                        .boxed()
                        .toList());
        assertOrdersAreRight();
    }

    @Test
    void anAppendThatWasCutShortIsFinished() throws IOException {
        sync.start().catchUp().stop();
        Path commits = Path.of(file() + ".penstock");
        String whole = Folders.read(file());
        long start = Event.parse(Folders.read(commits.resolve("progress")))
                .get("batchStart")
                .asLong();
        // As a kill inside the write leaves them.
        Folders.write(commits.resolve("batch-" + start), whole.substring((int) start));
        Folders.write(file(), whole.substring(0, whole.length() - 20));

        sync.start().catchUp();

        assertThat(file()).hasContent(whole);
    }

    @Test
    void aFileThatIsMovedAwayIsBegunAgainAndOneThatWasChangedIsRefused() throws IOException {
        sync.start();
        news();

        Files.move(file(), folder.resolve("old.jsonl"));
        forgetEvents();
        sync.await("the new file has the rows", () -> outlet.events().size() == 2);
        assertThat(newSummaries()).containsExactly("r orders 1", "r orders 2");

        sync.stop();
        Files.writeString(file(), "my own line\n", StandardOpenOption.APPEND);
        assertThat(command("check").output()).contains("TARGET_DIVERGED", "Move the file away");
        assertThat(command("remove").exitCode()).isZero();
        assertThat(command("check", "--replace", "--force").output())
                .contains("TARGET_NOT_EMPTY", "not Penstock's events");
    }

    @Test
    void aCopyThatLosesTheLocalCopyHalfWayDeletesNoRowThatIsToStay() {
        source.execute("INSERT INTO orders (id, region) SELECT n, 'EU' FROM generate_series(10, 3000) n");
        sync.start();
        news();
        long copied = sync.progress().copiedRows();
        sync.stop()
                .onSource("copy-rows-per-second", 500)
                .table("orders", EU + " AND id <> 2")
                .start();
        sync.awaitProgress("a part is copied", progress -> progress.copiedRows() > copied)
                .awaitCheckpoints(2)
                .stop();
        assertThat(ScopeDefinition.parse(sync.progress().definition()).isWhole())
                .isFalse();

        Folders.delete(sync.stateDirectory().resolve("streams"));
        sync.onSource("copy-rows-per-second", 1_000_000).start();

        assertThat(newSummaries()).containsExactly("d orders 2");
    }

    @Test
    void standardOutputHasOnlyEventsAndGoesOnWhereItStopped() {
        sync.urls(source.urlWithoutTls(), "stdout:");
        assertThat(command("check").output()).contains("after a kill it first prints the last commit again");

        assertThat(printed()).containsExactly("r orders 1", "r orders 2");
        source.execute("TRUNCATE orders; INSERT INTO orders VALUES (5, 'EU')");

        assertThat(printed()).containsExactly("d orders 1", "d orders 2", "c orders 5");
        assertThat(command("verify").output()).contains("BAD_COMMAND", "cannot be read again");
    }

    private List<String> printed() {
        try (Cli run = Cli.startProgram(
                Path.of("sh"),
                Map.of(),
                "-c",
                "\"$0\" run \"$1\" --until-caught-up 2> \"$2\"",
                Cli.HOME.resolve("penstock"),
                sync.file(),
                folder.resolve("errors"))) {
            Cli.Result result = run.awaitExit();
            assertThat(result.exitCode())
                    .as(Folders.read(folder.resolve("errors")))
                    .isZero();
            return result.output()
                    .lines()
                    .map(Event::ofLine)
                    .map(Event::summary)
                    .toList();
        }
    }

    private Path file() {
        return ((Outlet.Lines) outlet).file();
    }
}
