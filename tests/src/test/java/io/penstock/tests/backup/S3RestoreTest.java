package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.store.Store;
import io.penstock.backup.store.StoreLocation;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A restore from a bucket, through a proxy that counts its requests. */
class S3RestoreTest {
    private static final Path CHAIN = Cli.HOME.resolve("tests/src/test/resources/backups/format-1");

    private final S3Server server = Servers.sharedS3();
    private final TestDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());
    private final TcpProxy proxy = new TcpProxy(server.endpoint().getPort(), Duration.ZERO);
    private final List<String> keys = new ArrayList<>();
    private String location;

    @TempDir
    Path temporary;

    @BeforeEach
    void upload() throws IOException {
        String direct = server.newLocation();
        try (Store bucket = StoreLocation.parse(direct, CHAIN).open();
                Stream<Path> files = Files.walk(CHAIN)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                keys.add(CHAIN.relativize(file).toString());
                bucket.replace(CHAIN.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        location = direct.replace(":" + server.endpoint().getPort(), ":" + proxy.port());
    }

    @AfterEach
    void release() {
        proxy.close();
        restored.release();
    }

    @Test
    void eachFileIsDownloadedOnceAndAKilledRestoreLeavesNoneBehind() {
        AtomicInteger downloads = proxy.count(Pattern.compile("GET \\S*/data/"));
        try (Cli restore = start()) {
            assertThat(restore.awaitExit().exitCode()).as(restore::output).isZero();
        }
        // It starts from the compaction of window 1.
        assertThat(keys)
                .filteredOn(key -> key.matches("data/0+(1-compacted|2|3)/.*"))
                .hasSize(downloads.get());
        assertThat(restored.query("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2", "5");
        assertThat(temporary).isEmptyDirectory();

        try (Cli restore = start("--replace")) {
            restore.awaitWhileRunning(
                    "Flink has files too", () -> temporaryFiles().anyMatch(name -> name.contains("blob")));
            assertThat(temporaryFiles()).anyMatch(name -> name.endsWith(".parquet"));
            restore.kill();
        }
        Wait.until("the temporary files are gone", () -> temporary.toFile().list().length == 0);
    }

    private Cli start(String... options) {
        Map<String, String> environment = new HashMap<>(server.environment());
        environment.put("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + temporary);
        return Cli.start(
                environment,
                Stream.concat(Stream.of("restore", location, "--target", restored.url()), Stream.of(options))
                        .toArray());
    }

    /** Files come and go meanwhile, which a walk would fail at. */
    private Stream<String> temporaryFiles() {
        return under(temporary.toFile()).map(File::getPath);
    }

    private static Stream<File> under(File folder) {
        return Stream.ofNullable(folder.listFiles())
                .flatMap(Stream::of)
                .flatMap(file -> Stream.concat(Stream.of(file), under(file)));
    }
}
