package io.penstock.sources.vitess.vstream;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Logins;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** One VStream call. Only a few responses are asked for ahead, so a slow reader holds the server back. */
public final class VStream implements AutoCloseable {
    private static final int RESPONSES_AHEAD = 4;
    private static final long POLL_MILLIS = 2;
    private static final Pattern LOST =
            Pattern.compile("purged required binary logs|errno (1236|1789)|shard provided in VGTID");
    private static final Pattern BAD_RULE =
            Pattern.compile("failed to build table replication plan|unsupported constraint|not found in table");
    private static final Pattern DRIFT = Pattern.compile(
            "cannot determine table columns|cannot use column names|unknown table|is not present in the database");
    /** A tablet reads its tables' columns anew after each statement of DDL, which fails if the next statement comes meanwhile. */
    private static final Pattern OVERTAKEN =
            Pattern.compile("in Engine\\.reload\\(\\), reading table|failed to reload schema");

    private static final Pattern DROPPED_ON_THE_WAY =
            Pattern.compile("(?i)goaway|rst_stream|trailers|GTIDSet Mismatch|end-of-stream");
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
            try {
                return message.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };
    private static final MethodDescriptor<byte[], byte[]> METHOD = MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
            .setFullMethodName("vtgateservice.Vitess/VStream")
            .build();

    private final StreamSettings settings;
    private final Logins.Service service;
    private final StreamChannel connection;
    private final ClientCall<byte[], byte[]> call;
    // The queue has the responses, and last of all the status. It is bounded by what has been asked for.
    private final BlockingQueue<Object> arrived = new LinkedBlockingQueue<>();
    private boolean answered;
    private boolean overtaken;

    public VStream(StreamSettings settings, StreamRequest request) {
        this.settings = settings;
        this.service = new Logins.Service(settings.endpoint(), "grpc");
        Metadata login = settings.login();
        this.connection = StreamChannel.open(settings);
        this.call = connection.channel().newCall(METHOD, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(byte[] response) {
                        arrived.add(response);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        arrived.add(status);
                    }
                },
                login);
        call.sendMessage(request.bytes());
        call.halfClose();
        call.request(RESPONSES_AHEAD);
    }

    /** Returns no events if no response comes within a moment. */
    public List<StreamEvent> next() {
        try {
            Object next = arrived.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
            if (next instanceof Status status) {
                overtaken = OVERTAKEN
                        .matcher(String.valueOf(status.getDescription()))
                        .find();
                throw service.refused(failure(status));
            } else if (next == null) {
                return List.of();
            }
            if (!answered) {
                answered = true;
                service.opened();
            }
            call.request(1);
            return StreamEvent.parse((byte[]) next);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    /** Returns whether the call has failed only because DDL came too fast for a tablet, so that a new call may go on. */
    public boolean wasOvertaken() {
        return overtaken;
    }

    public String protection() {
        return connection.protection();
    }

    @Override
    public void close() {
        connection.channel().shutdownNow();
    }

    /** A tablet's errors lose their code on the way, so the words come first. They quote rules and positions, but no row. */
    private PenstockException failure(Status status) {
        Optional<PenstockException> refusal =
                Optional.ofNullable(status.getCause()).flatMap(connection::refusal);
        if (refusal.isPresent()) {
            return refusal.get();
        }
        Endpoint source = settings.endpoint();
        String words = Objects.toString(status.getDescription(), "the server ended the call")
                + (status.getCause() == null ? "" : ": " + status.getCause().getMessage());
        String problem = "Cannot read the stream of %s on port %d: %s (%s)."
                .formatted(
                        source, settings.port(), words.substring(0, Math.min(words.length(), 600)), status.getCode());
        if (LOST.matcher(words).find()) {
            return VitessPosition.lost(source, "its binlog was purged, or its shards are gone");
        } else if (DRIFT.matcher(words).find() || BAD_RULE.matcher(words).find()) {
            return new PenstockException(
                    ErrorCode.SCHEMA_CHANGED,
                    problem + " A captured table was altered or dropped. " + PenstockException.START_OVER);
        } else if (status.getCause() instanceof SSLException || status.getCause() instanceof GeneralSecurityException) {
            return new PenstockException(
                    ErrorCode.LOGIN_FAILED, problem + " Check sslmode, grpc-sslmode and sslrootcert.");
        }
        return switch (status.getCode()) {
            case UNAUTHENTICATED, PERMISSION_DENIED ->
                new PenstockException(
                        ErrorCode.LOGIN_FAILED, problem + " Check the account, or give grpc-user and grpc-password.");
            case UNIMPLEMENTED ->
                new PenstockException(
                        ErrorCode.SERVER_SETTING,
                        problem + " Check grpc-port, and that vtgate's service map has grpc-vtgateservice.");
            case RESOURCE_EXHAUSTED ->
                words.matches("(?s).*(larger than max|exceeds maximum).*")
                        ? new PenstockException(
                                ErrorCode.UNREADABLE_LOG,
                                problem + " Raise the servers' --grpc-max-message-size, or the heap.")
                        : unreachable(problem);
            case INVALID_ARGUMENT, INTERNAL ->
                DROPPED_ON_THE_WAY.matcher(words).find()
                        ? unreachable(problem)
                        : new PenstockException(ErrorCode.SERVER_ERROR, problem + " See vtgate's log.");
            default -> unreachable(problem);
        };
    }

    private static PenstockException unreachable(String problem) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                problem + " Check vtgate, the tablets of that type, grpc-port and its TLS setting.");
    }
}
