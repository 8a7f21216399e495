package io.penstock.sinks.stream.kafka;

import io.penstock.dialects.tls.TlsMode;
import io.penstock.dialects.tls.TlsRefusal;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.stream.transport.EventStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.jspecify.annotations.Nullable;

/** Runs calls on Kafka's clients, and words their failures. */
record KafkaErrors(Endpoint endpoint, KafkaOptions options) {
    private static final int CONNECT_MILLIS = 5000;
    private static final int MAX_CAUSES = 32;

    /** A call that may wait for a future. */
    interface Call<T> {
        T run() throws ExecutionException, InterruptedException;
    }

    /** The action follows "Cannot", and comes before the target's name. */
    <T> T call(String action, Call<T> call) {
        try {
            return call.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw explain(action, e);
        } catch (ExecutionException | KafkaException e) {
            throw explain(action, e);
        }
    }

    static boolean has(Throwable failure, Class<?> kind) {
        return causesOf(failure).anyMatch(kind::isInstance);
    }

    /** Kafka's clients retry a refused connection until their time is up, and say nothing of it. */
    void requireListening() {
        String evidence = "";
        for (InetSocketAddress broker : options.brokers()) {
            try (Socket socket = new Socket()) {
                socket.connect(new InetSocketAddress(broker.getHostString(), broker.getPort()), CONNECT_MILLIS);
                return;
            } catch (IOException e) {
                evidence = e instanceof UnknownHostException ? "unknown host" : String.valueOf(e.getMessage());
            }
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot connect to the target %s (%s). Check the host and the port, and that the broker is running."
                        .formatted(endpoint, evidence));
    }

    /** All that Kafka's clients see of the wrong protocol is a broker that never answers. */
    void requireSameProtocol(Throwable cause) {
        boolean wantsTls = options.tls().mode() != TlsMode.DISABLE;
        if (wantsTls && !offersTls()) {
            throw TlsRefusal.NOT_OFFERED.explain(options.tls(), cause);
        } else if (!wantsTls && offersTls()) {
            throw new PenstockException(
                    ErrorCode.LOGIN_FAILED,
                    "Cannot connect to the target %s: it asks for TLS. Put sslmode=verify-full in the URL, with sslrootcert=FILE if it has an authority of its own."
                            .formatted(endpoint));
        }
    }

    /** Returns the failure for brokers that accept a connection and never answer. */
    PenstockException silence(Throwable cause) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot connect to the target %s: it does not answer. If it asks for a SASL login, write the URL as kafka://user@host/prefix, and give the password. Otherwise check that its advertised.listeners can be reached from here."
                        .formatted(endpoint),
                cause);
    }

    RuntimeException explain(String action, Throwable failure) {
        Throwable root = causesOf(failure)
                .filter(cause -> cause instanceof ApiException || cause instanceof ConfigException)
                .reduce((outer, inner) -> inner)
                .orElseGet(
                        () -> causesOf(failure).reduce((outer, inner) -> inner).orElse(failure));
        String said = String.valueOf(root.getMessage()).replaceFirst("\\.?\\s*$", "");
        String start = "Cannot %s the target %s".formatted(action, endpoint);
        if (has(failure, ProducerFencedException.class)
                || has(failure, InvalidProducerEpochException.class)
                || has(failure, InvalidPidMappingException.class)
                || has(failure, InvalidTxnStateException.class)) {
            return new EventStream.ShutOut(
                    "the broker has ended its transaction. If one source transaction takes that long, raise transaction.timeout.ms under `kafka`, and the brokers' transaction.max.timeout.ms.",
                    failure);
        } else if (has(failure, SslAuthenticationException.class)) {
            return TlsRefusal.ofCertificate(failure)
                    .map(refusal -> refusal.explain(options.tls(), failure))
                    .orElseGet(() -> error(
                            ErrorCode.LOGIN_FAILED,
                            start,
                            said,
                            "If it asks for a client's certificate, give the ssl.keystore options under `kafka`.",
                            failure));
        } else if (has(failure, AuthenticationException.class)) {
            return error(
                    ErrorCode.LOGIN_FAILED,
                    start,
                    said,
                    "Check the user, the password, and sasl.mechanism under `kafka`.",
                    failure);
        } else if (has(failure, AuthorizationException.class)) {
            return error(
                    ErrorCode.MISSING_GRANT,
                    start,
                    said,
                    "Allow the account all operations on the topics that begin with %s., and on the topic and the transactional id %s."
                            .formatted(endpoint.database(), ProgressTopic.nameOf(endpoint)),
                    failure);
        } else if (has(failure, ConfigException.class)
                || String.valueOf(failure.getMessage()).matches("Failed to (construct|create).*")) {
            // The parser of sasl.jaas.config quotes the words around a mistake, which may be the password.
            boolean quotesLogin = causesOf(failure).anyMatch(cause -> cause instanceof IllegalArgumentException);
            return error(
                    ErrorCode.BAD_PIPELINE_FILE,
                    start,
                    quotesLogin ? "its SASL settings cannot be read" : said,
                    "Correct the options under `kafka`.",
                    quotesLogin ? null : failure);
        } else if (said.contains("transaction timeout is larger")) {
            return error(
                    ErrorCode.SERVER_SETTING,
                    start,
                    said,
                    "Set transaction.timeout.ms under `kafka` to that.",
                    failure);
        } else if (has(failure, RetriableException.class)
                || has(failure, InterruptedException.class)
                || has(failure, TransactionAbortableException.class)
                || has(failure, RecordTooLargeException.class)
                || !(root instanceof ApiException)) {
            // The next start reads the limit on a record's size again, and names the row that is past it.
            return error(ErrorCode.UNREACHABLE, start, said, "Check the brokers and the network.", failure);
        }
        return error(ErrorCode.TARGET_REJECTED, start, said, "Check the brokers' settings and their log.", failure);
    }

    private static PenstockException error(
            ErrorCode code, String start, String said, String remedy, @Nullable Throwable cause) {
        return new PenstockException(code, "%s (%s). %s".formatted(start, said, remedy), cause);
    }

    private boolean offersTls() {
        InetSocketAddress broker = options.brokers().get(0);
        try (SSLSocket socket =
                (SSLSocket) KafkaTls.unverified().getSocketFactory().createSocket()) {
            socket.connect(new InetSocketAddress(broker.getHostString(), broker.getPort()), CONNECT_MILLIS);
            socket.setSoTimeout(CONNECT_MILLIS);
            socket.startHandshake();
            return true;
        } catch (SocketTimeoutException | ConnectException | UnknownHostException e) {
            // A broker that is away has said nothing against what was asked for.
            return options.tls().mode() != TlsMode.DISABLE;
        } catch (IOException hungUp) {
            return false;
        }
    }

    private static Stream<Throwable> causesOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }
}
