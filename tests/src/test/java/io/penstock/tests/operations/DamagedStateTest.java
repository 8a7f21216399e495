package io.penstock.tests.operations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a power cut, a full disk or a careless hand does to the state directory has a code and a way back. */
class DamagedStateTest extends OrdersFixture {
    @Test
    void emptyFilesAndADeletedDirectoryAreNamedAndStartingOverMendsThem(@TempDir Path elsewhere) throws IOException {
        withStateInFiles();
        sync.start().catchUp().awaitCheckpoints(2).crash();

        empty(file -> !file.endsWith("_metadata"));
        sync.start().assertRefuses(ErrorCode.UNREADABLE_STATE, "--recopy");
        empty(file -> true);
        sync.start().assertRefuses(ErrorCode.UNREADABLE_STATE, "--recopy");

        addOrder();
        sync.startRecopying().catchUp().assertTargetEqualsSource();
        Files.move(sync.stateDirectory(), elsewhere.resolve("state"));
        sync.assertRefuses(ErrorCode.UNREACHABLE, "was deleted or moved", "--recopy");
    }

    @Test
    void anEmptyAddressIsThatOfAKilledJob() throws IOException {
        Files.writeString(Files.createDirectories(sync.stateDirectory()).resolve("rest-address"), "");
        assertThat(Cli.runHere("savepoint", sync.file()).lastLine()).startsWith("NOT_RUNNING: ");
        assertThat(Status.of(sync, "1h").text("job")).isEqualTo("killed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rocksdb", "hashmap"})
    @Tag("long")
    void eachFileOfASavepointIsMissed(String backend) throws IOException {
        withStateInFiles();
        sync.flink("state.backend.type", backend).start().catchUp().stop();
        for (Path file : stateFiles()) {
            byte[] bytes = Files.readAllBytes(file);
            if (bytes.length > 0 && isNeeded(file, bytes)) {
                Files.write(file, new byte[0]);
                sync.start().assertRefuses(ErrorCode.UNREADABLE_STATE);
                Files.write(file, bytes);
            }
        }
    }

    @Test
    @Tag("long")
    void anIntactSavepointServesInPlaceOfDamagedState() throws IOException {
        Path savepoint =
                Path.of(sync.withoutPeriodicCheckpoints().start().catchUp().savepoint());
        sync.crash();
        empty(file -> true);
        addOrder();
        sync.start(new StateDirectory(sync.stateDirectory()), savepoint)
                .catchUp()
                .assertTargetEqualsSource();
    }

    /** The sizes run out at different steps of the start. The last has room for RocksDB's library, but not for its files. */
    @ParameterizedTest
    @ValueSource(strings = {"4k", "12m", "13400k"})
    @Tag("long")
    void aDiskWithoutRoomToStartIsNamed(String size, @TempDir Path disk) {
        try (Cli job = runOnDiskOf(size, disk)) {
            assertNamesTheDisk(job.awaitExit());
        }
    }

    @Test
    @Tag("long")
    void aDiskThatFillsUpIsNamed(@TempDir Path disk) throws IOException {
        try (Cli job = runOnDiskOf("100m", disk)) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));
            Path filler = Path.of("/proc/" + job.pid() + "/root" + disk, "filler");
            Wait.until("the job ends", () -> {
                addOrder();
                fill(filler);
                return !job.isAlive();
            });
            assertNamesTheDisk(job.awaitExit());
        }
    }

    private static void assertNamesTheDisk(Cli.Result result) {
        assertThat(result.output()).doesNotContain("INTERNAL", "UNREADABLE_STATE");
        assertThat(result.lastLine()).startsWith("UNREACHABLE: ").contains("free space");
        assertThat(result.exitCode()).isEqualTo(4);
    }

    /** The disk is a mount that only this process has. */
    private Cli runOnDiskOf(String size, Path disk) {
        return Cli.startProgram(
                Path.of("unshare"),
                Map.of(),
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=$1 tmpfs \"$2\" && exec \"$3\" run \"$4\" --state-dir \"$2/state\"",
                "sh",
                size,
                disk,
                Cli.HOME.resolve("penstock"),
                sync.file());
    }

    private static void fill(Path file) {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (int megabytes = 0; megabytes < 100; megabytes++) {
                out.write(new byte[1 << 20]);
            }
        } catch (IOException fullOrGone) {
            // That is the aim.
        }
    }

    /** Small state would be inside the metadata. */
    private void withStateInFiles() {
        sync.flink("execution.checkpointing.data-inline-threshold", "0");
    }

    /** RocksDB keeps a record of its options, and never reads it. */
    private static boolean isNeeded(Path file, byte[] bytes) {
        return file.toString().contains("/savepoints/")
                && !new String(bytes, ISO_8859_1).startsWith("# This is a RocksDB option file");
    }

    private void empty(Predicate<Path> which) throws IOException {
        for (Path file : stateFiles().stream().filter(which).toList()) {
            Files.write(file, new byte[0]);
        }
    }

    private List<Path> stateFiles() throws IOException {
        try (Stream<Path> files = Files.walk(sync.stateDirectory().resolve("run-1"))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
