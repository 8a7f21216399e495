package io.penstock.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.sun.management.ThreadMXBean;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Feeds a parser damaged copies of good input. It may accept one or refuse it with our own error, but not fail otherwise, and not
 * take much memory. By default the cases are the same each time; {@code -Dpenstock.fuzzSeconds} goes on with more for that long.
 */
public final class Fuzz {
    private static final int CASES = 20_000;
    private static final long MAX_ALLOCATED_BYTES = 32L << 20;
    private static final byte[] EXTREMES = {0, 1, -1, 127, -128, -2, -4, 15};

    private Fuzz() {}

    public static void bytes(List<byte[]> samples, Consumer<byte[]> parser) {
        samples.forEach(sample -> parser.accept(sample.clone()));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Random random = new Random(1);
        Deadline more = Deadline.after(Duration.ofSeconds(Long.getLong("penstock.fuzzSeconds", 0)));
        AtomicReference<byte[]> input = new AtomicReference<>();
        assertTimeoutPreemptively(
                Duration.ofMinutes(2).plusSeconds(Long.getLong("penstock.fuzzSeconds", 0)),
                () -> {
                    for (long done = 0; done < CASES || !more.hasPassed(); done++) {
                        input.set(damage(samples, random));
                        long before = threads.getCurrentThreadAllocatedBytes();
                        try {
                            parser.accept(input.get().clone());
                        } catch (PenstockException refusal) {
                            assertThat(refusal.code()).isNotEqualTo(ErrorCode.INTERNAL);
                        } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
                            throw new AssertionError(
                                    "It failed on " + HexFormat.of().formatHex(input.get()), e);
                        }
                        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                                .as(() -> HexFormat.of().formatHex(input.get()))
                                .isLessThan(MAX_ALLOCATED_BYTES);
                    }
                },
                () -> "It hangs on " + HexFormat.of().formatHex(input.get()));
    }

    public static void text(List<String> samples, Consumer<String> parser) {
        bytes(
                samples.stream().map(sample -> sample.getBytes(UTF_8)).toList(),
                bytes -> parser.accept(new String(bytes, UTF_8)));
    }

    public static List<byte[]> hex(String... samples) {
        return Arrays.stream(samples)
                .map(sample -> HexFormat.of().parseHex(sample.replace(" ", "")))
                .toList();
    }

    private static byte[] damage(List<byte[]> samples, Random random) {
        byte[] bytes = samples.get(random.nextInt(samples.size())).clone();
        for (int times = 1 + random.nextInt(4); times > 0 && bytes.length > 0; times--) {
            int at = random.nextInt(bytes.length);
            byte[] other = samples.get(random.nextInt(samples.size()));
            int from = random.nextInt(other.length);
            switch (random.nextInt(7)) {
                case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
                case 1 -> bytes[at] = (byte) random.nextInt();
                case 2 -> bytes[at] = other[from];
                case 3 ->
                    Arrays.fill(
                            bytes,
                            at,
                            Math.min(bytes.length, at + 1 + random.nextInt(5)),
                            EXTREMES[random.nextInt(EXTREMES.length)]);
                case 4 -> bytes = Arrays.copyOf(bytes, at);
                default -> {
                    int taken = random.nextInt(other.length - from + 1);
                    int resume = Math.min(bytes.length, at + random.nextInt(4));
                    bytes = ByteBuffer.allocate(at + taken + bytes.length - resume)
                            .put(bytes, 0, at)
                            .put(other, from, taken)
                            .put(bytes, resume, bytes.length - resume)
                            .array();
                }
            }
        }
        return bytes;
    }
}
