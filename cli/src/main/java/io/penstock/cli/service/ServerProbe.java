package io.penstock.cli.service;

import io.penstock.cli.common.Repeater;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Asks one server a cheap question again and again, each time on a new connection. The job alone would not show that a server is lost: it
 * may have no business with a store for minutes, and it gives a silent server just as long.
 */
final class ServerProbe<T> implements AutoCloseable {
    // Together these keep the time until a loss is known under half a minute.
    private static final Duration PAUSE = Duration.ofSeconds(8);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    /** A question that was given up may go on waiting for its socket. */
    private static final int MAX_QUESTIONS = 4;

    private final String server;
    private final Callable<T> question;
    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MAX_QUESTIONS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Repeater.daemons("penstock-question"));
    private final Repeater repeater;
    private volatile @Nullable Answer<T> answer;
    private volatile @Nullable PenstockException failure;

    record Answer<T>(T value, Instant at) {}

    /** The server is named as in the middle of a sentence. */
    ServerProbe(String server, Callable<T> question) {
        this.server = server;
        this.question = question;
        this.repeater = new Repeater("penstock-probe", Duration.ZERO, PAUSE, this::ask);
    }

    /** Returns the newest, unless the server has failed since. */
    Optional<Answer<T>> answer() {
        return Optional.ofNullable(answer);
    }

    Optional<PenstockException> failure() {
        return Optional.ofNullable(failure);
    }

    private void ask() {
        try {
            answer = new Answer<>(
                    threads.submit(question).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS), Instant.now());
            failure = null;
        } catch (ExecutionException e) {
            // Any other refusal is an answer of the server's, and is the job's to report.
            fail(PenstockException.findIn(e)
                    .filter(refusal ->
                            refusal.code() == ErrorCode.UNREACHABLE || refusal.code() == ErrorCode.LOGIN_FAILED)
                    .orElse(null));
        } catch (TimeoutException | RejectedExecutionException e) {
            fail(new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot ask %s: it has not answered in %d seconds. Check its load, its locks and the network."
                            .formatted(server, PATIENCE.toSeconds())));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void fail(@Nullable PenstockException why) {
        answer = null;
        failure = why;
    }

    @Override
    public void close() {
        repeater.close();
        threads.shutdownNow();
    }
}
