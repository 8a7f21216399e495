package io.penstock.tests.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.store.Store;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.S3Proxy;
import io.penstock.tests.servers.S3Proxy.Fault;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

class StoreTest {
    private static final int WRITERS = 8;
    private static final byte[] OURS = "ours".getBytes(UTF_8);
    private static final byte[] THEIRS = "theirs".getBytes(UTF_8);

    /** What every store does. */
    abstract static class Behaviour {
        String location;
        Store store;

        abstract String newLocation();

        abstract int raceRounds();

        /** Writes as another program would. */
        abstract void plant(String name) throws IOException;

        @BeforeEach
        void openStore() {
            location = newLocation();
            store = open(location);
        }

        @AfterEach
        void closeStore() {
            store.close();
        }

        @Test
        void anUnusedStoreIsEmpty() {
            assertThat(store.read("a/b", 10)).isEmpty();
            assertThat(store.list("")).isEmpty();
            assertThat(store.list("a")).isEmpty();
            store.delete("a/b");
        }

        @Test
        void createKeepsTheFirstBytesAndReplaceDoesNot() {
            assertThat(store.create("a/b", OURS)).isTrue();
            assertThat(store.create("a/b", THEIRS)).isFalse();
            assertThat(store.create("a/b", Arrays.copyOf(OURS, 3))).isFalse();
            assertThat(store.create("a/b", OURS)).as("a replay").isTrue();
            assertThat(store.read("a/b", 10)).contains(OURS);

            store.replace("a/b", THEIRS);
            store.replace("c", OURS);
            assertThat(store.read("a/b", 10)).contains(THEIRS);

            store.delete("a/b");
            assertThat(store.read("a/b", 10)).isEmpty();
            assertThat(store.list("")).containsExactly("c");
        }

        @Test
        void readStopsOneBytePastTheLimit() {
            byte[] large = new byte[5_000_000];
            new Random(1).nextBytes(large);
            store.create("large", large);
            store.create("empty", new byte[0]);

            assertThat(store.create("large", large)).isTrue();
            assertThat(store.read("large", Integer.MAX_VALUE)).contains(large);
            assertThat(store.read("large", large.length)).contains(large);
            assertThat(store.read("large", 100)).contains(Arrays.copyOf(large, 101));
            assertThat(store.read("empty", 0)).contains(new byte[0]);
        }

        @Test
        void listGivesWholeKeysInOrderAndStaysInItsFolder() {
            List.of("a/z", "a/b/c", "a/b.x", "ab/c", "a.x").forEach(key -> store.create(key, OURS));

            assertThat(store.list("a")).containsExactly("a/b.x", "a/b/c", "a/z");
            assertThat(store.list("a/b/")).containsExactly("a/b/c");
            assertThat(store.list("a/z")).isEmpty();
            assertThat(store.list("")).containsExactly("a.x", "a/b.x", "a/b/c", "a/z", "ab/c");
        }

        @Test
        void listsMoreThanOnePage() throws Exception {
            List<String> keys =
                    IntStream.range(0, 1_008).mapToObj("many/%04d"::formatted).toList();
            inParallel(keys.size(), index -> () -> store.create(keys.get(index), new byte[0]));

            assertThat(store.list("many")).isEqualTo(keys);
        }

        @Test
        void foreignNamesAreListed() throws IOException {
            List<String> names = List.of("odd/.hidden", "odd/100%25 a+b&<c>.tmp", "odd/bell\u0007");
            for (String name : names) {
                plant(name);
            }

            assertThat(store.list("odd")).isEqualTo(names);
            assertThat(store.read(names.get(1), 10)).contains(THEIRS);
        }

        @Test
        void oneOfEightRacingWritersWins() throws Exception {
            // The rounds run side by side, since SeaweedFS makes each loser wait seconds for its lock.
            inParallel(raceRounds(), round -> () -> {
                String key = "race-" + round + "/tip";
                CyclicBarrier start = new CyclicBarrier(WRITERS);
                List<Boolean> won = inParallel(WRITERS, writer -> () -> {
                    start.await(30, SECONDS);
                    return store.create(key, new byte[] {(byte) writer});
                });

                assertThat(won).containsOnlyOnce(true);
                assertThat(store.read(key, 1)).contains(new byte[] {(byte) won.indexOf(true)});
                return true;
            });
        }

        @Test
        void keysCannotLeaveTheStore() {
            for (String key : List.of("", "/a", "../a", "a/../b", "a/./b", "a//b", "a/", "a\\b")) {
                List<ThrowingCallable> calls = List.of(
                        () -> store.read(key, 1),
                        () -> store.create(key, OURS),
                        () -> store.replace(key, OURS),
                        () -> store.delete(key),
                        () -> store.list(key + "/x"));
                calls.forEach(call ->
                        assertThatIllegalArgumentException().isThrownBy(call).withMessageStartingWith("Invalid key"));
            }
        }

        @Test
        void theProbePassesAndIsNotListed() {
            store.requireCreateOnlyWrites();

            assertThat(store.list("")).isEmpty();
        }
    }

    @Nested
    class InADirectory extends Behaviour {
        @TempDir
        Path folder;

        @Override
        String newLocation() {
            return folder.resolve("new/backup").toString();
        }

        @Override
        int raceRounds() {
            return 40;
        }

        @Override
        void plant(String name) throws IOException {
            Path file = Path.of(location, name);
            Files.createDirectories(file.getParent());
            Files.write(file, THEIRS);
        }

        @Test
        void onlyAWriteMakesTheDirectory() {
            store.list("");
            store.read("a", 1);
            store.delete("a");

            assertThat(folder).isEmptyDirectory();
        }

        @Test
        void anEmptiedFolderGoesWithoutFailingItsOtherWriters() throws Exception {
            inParallel(400, index -> () -> {
                assertThat(store.create("a/b/" + index, OURS)).isTrue();
                assertThat(store.list("a")).contains("a/b/" + index);
                store.delete("a/b/" + index);
                return true;
            });

            assertThat(Path.of(location, "a")).doesNotExist();
            assertThat(Path.of(location, ".penstock-tmp")).isEmptyDirectory();
        }

        @Test
        void aKilledWritersFileIsHiddenAndSweptOnceItIsOld() throws IOException {
            String old = ".penstock-tmp/" + UUID.randomUUID();
            String recent = ".penstock-tmp/" + UUID.randomUUID();
            plant(old);
            plant(recent);
            Files.setLastModifiedTime(
                    Path.of(location, old), FileTime.from(Instant.now().minus(Duration.ofHours(2))));

            store.create("a", OURS);

            assertThat(store.list("")).containsExactly("a");
            assertThat(Path.of(location, old)).doesNotExist();
            assertThat(Path.of(location, recent)).exists();
        }

        @Test
        void aFileIsNoStore() throws IOException {
            Files.createDirectories(Path.of(location).getParent());
            Files.write(Path.of(location), THEIRS);

            assertFails(() -> store.list(""), ErrorCode.UNKNOWN_BACKUP, location + " is a file");
            assertFails(() -> store.read("a", 1), ErrorCode.UNKNOWN_BACKUP, location + " is a file");
            assertFails(() -> store.create("a", OURS), ErrorCode.UNKNOWN_BACKUP, location + " is a file");
        }

        @Test
        void needsNoAwsSdk() throws Exception {
            URL[] jars = Stream.of(Store.class, ErrorCode.class, Logger.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toArray(URL[]::new);
            try (URLClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
                Class<?> type = loader.loadClass(StoreLocation.class.getName());
                Object parsed =
                        type.getMethod("parse", String.class, Path.class).invoke(null, location, folder);
                loader.loadClass(Store.class.getName())
                        .getMethod("create", String.class, byte[].class)
                        .invoke(type.getMethod("open").invoke(parsed), "a", OURS);
            }

            assertThat(store.read("a", 10)).contains(OURS);
        }
    }

    @Nested
    class OnS3 extends Behaviour {
        private final S3Server server = Servers.sharedS3();

        @Override
        String newLocation() {
            return server.newLocation();
        }

        @Override
        int raceRounds() {
            return 3;
        }

        @Override
        void plant(String name) {
            String key = StoreLocation.parse(location, Path.of("")).path() + "/" + name;
            try (S3Client client = server.newAdminClient()) {
                client.putObject(request -> request.bucket(S3Server.BUCKET).key(key), RequestBody.fromBytes(THEIRS));
            }
        }

        @Test
        void aMissingBucketIsNotAMissingObject() {
            try (Store missing = open(location.replace(S3Server.BUCKET, "missing"))) {
                assertFails(() -> missing.read("a", 1), ErrorCode.UNKNOWN_BACKUP, "NoSuchBucket");
                assertFails(() -> missing.list(""), ErrorCode.UNKNOWN_BACKUP, "NoSuchBucket");
                assertFails(() -> missing.delete("a"), ErrorCode.UNKNOWN_BACKUP, "NoSuchBucket");
                assertFails(() -> missing.create("a", OURS), ErrorCode.UNKNOWN_BACKUP, "s3://missing/", "NoSuchBucket");
            }
        }

        @Test
        void wrongCredentialsFailTheLogin() {
            loggedInAs(S3Server.READER, "wrong", () -> {
                assertFails(() -> store.read("a", 1), ErrorCode.LOGIN_FAILED, "SignatureDoesNotMatch");
                assertFails(() -> store.create("a", OURS), ErrorCode.LOGIN_FAILED, "SignatureDoesNotMatch");
            });
            loggedInAs("nobody", "wrong", () -> {
                assertFails(() -> store.list(""), ErrorCode.LOGIN_FAILED, "InvalidAccessKeyId");
            });
        }

        @Test
        void aReaderIsToldWhichPermissionItLacks() {
            store.create("a", OURS);
            loggedInAs(S3Server.READER, server.secretOf(S3Server.READER), () -> {
                assertThat(store.read("a", 10)).contains(OURS);
                assertFails(() -> store.create("b", new byte[3_000_000]), ErrorCode.MISSING_GRANT, "s3:PutObject");
                assertFails(() -> store.delete("a"), ErrorCode.MISSING_GRANT, "s3:DeleteObject");
            });
        }

        @Test
        void aClosedPortIsUnreachable() {
            String closed = "http://" + Ports.LOOPBACK + ":" + Ports.pick();
            try (Store away = open(location.replace(server.endpoint().toString(), closed))) {
                assertFails(() -> away.create("a", OURS), ErrorCode.UNREACHABLE, closed, "Connection refused");
            }
        }

        @Test
        void aCreateWhoseReplyIsLostHasWon() throws IOException {
            try (S3Proxy proxy = new S3Proxy(server, once("PUT", Fault.LOSE_REPLY));
                    Store proxied = open(proxy.reroute(location))) {
                assertThat(proxied.create("a", OURS)).isTrue();

                // A retry may fail too, and be retried.
                assertThat(proxy.heads())
                        .filteredOn(head -> head.startsWith("PUT"))
                        .hasSizeGreaterThan(1)
                        .allSatisfy(head -> assertThat(head)
                                .contains("If-None-Match: *")
                                .doesNotContain("x-amz-trailer", "x-amz-checksum", "aws-chunked"));
            }
            assertThat(store.read("a", 10)).contains(OURS);
        }

        @Test
        void withEveryReplyLostTheStoredBytesDecide() throws IOException {
            try (S3Proxy proxy = new S3Proxy(server, always("PUT", Fault.LOSE_REPLY));
                    Store proxied = open(proxy.reroute(location))) {
                assertThat(proxied.create("a", OURS)).isTrue();
                assertThat(proxied.create("a", THEIRS)).isFalse();
            }
            assertThat(store.read("a", 10)).contains(OURS);
        }

        @Test
        void aConflictWithAWriteThatCameToNothingIsTriedAgain() throws IOException {
            try (S3Proxy proxy = new S3Proxy(server, once("PUT", Fault.CONFLICT));
                    Store proxied = open(proxy.reroute(location))) {
                assertThat(proxied.create("a", OURS)).isTrue();
            }
            assertThat(store.read("a", 10)).contains(OURS);
        }

        @Test
        void aReadThatBreaksOffIsTriedAgain() throws IOException {
            store.create("a", OURS);
            try (S3Proxy proxy = new S3Proxy(server, once("GET", Fault.CUT_REPLY));
                    Store proxied = open(proxy.reroute(location))) {
                assertThat(proxied.read("a", 10)).contains(OURS);
                assertThat(proxy.heads()).hasSizeGreaterThan(1);
            }
        }

        @Test
        void aServerThatIgnoresTheConditionIsRefused() throws IOException {
            try (S3Proxy proxy = new S3Proxy(server, always("PUT", Fault.DROP_CONDITION));
                    Store proxied = open(proxy.reroute(location))) {
                assertFails(proxied::requireCreateOnlyWrites, ErrorCode.SERVER_SETTING, "If-None-Match");
                assertThat(proxy.heads()).last().asString().startsWith("DELETE");
            }
        }
    }

    private static Store open(String location) {
        return StoreLocation.parse(location, Path.of("")).open();
    }

    private static Function<String, Fault> always(String method, Fault fault) {
        return seen -> seen.equals(method) ? fault : Fault.NONE;
    }

    private static Function<String, Fault> once(String method, Fault fault) {
        AtomicInteger count = new AtomicInteger();
        return seen -> seen.equals(method) && count.getAndIncrement() == 0 ? fault : Fault.NONE;
    }

    private static void loggedInAs(String accessKey, String secret, Runnable steps) {
        String usualKey = System.setProperty("aws.accessKeyId", accessKey);
        String usualSecret = System.setProperty("aws.secretAccessKey", secret);
        try {
            steps.run();
        } finally {
            System.setProperty("aws.accessKeyId", usualKey);
            System.setProperty("aws.secretAccessKey", usualSecret);
        }
    }

    private static List<Boolean> inParallel(int count, IntFunction<Callable<Boolean>> task) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        try {
            List<Boolean> results = new ArrayList<>();
            for (Future<Boolean> result :
                    threads.invokeAll(IntStream.range(0, count).mapToObj(task).toList(), 120, SECONDS)) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdownNow();
        }
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code, String... words) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.sentence()).startsWith(code + ": Cannot "))
                .hasMessageContainingAll(words);
    }
}
