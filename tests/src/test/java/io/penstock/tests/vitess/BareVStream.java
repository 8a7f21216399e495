package io.penstock.tests.vitess;

import static io.grpc.Metadata.ASCII_STRING_MARSHALLER;
import static io.penstock.tests.vitess.BareMessage.EMPTY;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The least that reads a VStream. It shares no code with the product, so it shows what the server really sends. */
public final class BareVStream implements AutoCloseable {
    private static final int PRIMARY = 1;
    static final MethodDescriptor<BareMessage, BareMessage> METHOD = MethodDescriptor.newBuilder(
                    new Marshaller(), new Marshaller())
            .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
            .setFullMethodName("vtgateservice.Vitess/VStream")
            .build();

    private final ManagedChannel channel;
    private volatile Status end;

    /** Opens a stream with one rule. The consumer gets the events in order, on another thread. */
    public BareVStream(
            VitessCluster cluster, Map<String, String> from, String table, String rule, Consumer<BareEvent> consumer) {
        channel = Grpc.newChannelBuilderForAddress(
                        cluster.host(), cluster.grpcPort(), InsecureChannelCredentials.create())
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
        Metadata account = new Metadata();
        account.put(Metadata.Key.of("username", ASCII_STRING_MARSHALLER), cluster.grpcOnlyUser());
        account.put(Metadata.Key.of("password", ASCII_STRING_MARSHALLER), cluster.grpcOnlyPassword());
        ClientCall<BareMessage, BareMessage> call = channel.newCall(METHOD, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(BareMessage response) {
                        response.messages(1).forEach(event -> consumer.accept(new BareEvent(event)));
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        end = status;
                    }
                },
                account);
        call.sendMessage(request(from, table, rule));
        call.halfClose();
        call.request(Integer.MAX_VALUE);
    }

    /** Returns where each shard's log ends now. */
    public static Map<String, String> positions(VitessCluster cluster) throws SQLException {
        Map<String, String> positions = new LinkedHashMap<>();
        for (String shard : cluster.shards()) {
            try (Connection connection = cluster.connectShard(shard)) {
                String executed =
                        Sql.query(connection, "SELECT @@global.gtid_executed").get(0);
                positions.put(shard, "MySQL56/" + executed);
            }
        }
        return positions;
    }

    /** Throws if the stream has ended. */
    public void checkAlive() {
        if (end != null) {
            throw new IllegalStateException("The stream has ended: " + end, end.getCause());
        }
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private static BareMessage request(Map<String, String> from, String table, String rule) {
        BareMessage vgtid = EMPTY;
        for (Map.Entry<String, String> shard : from.entrySet()) {
            vgtid = vgtid.with(
                    1,
                    EMPTY.with(1, VitessCluster.KEYSPACE)
                            .with(2, shard.getKey())
                            .with(3, shard.getValue()));
        }
        BareMessage filter = EMPTY.with(1, EMPTY.with(1, table).with(2, rule));
        return EMPTY.with(2, PRIMARY).with(3, vgtid).with(4, filter);
    }

    private static final class Marshaller implements MethodDescriptor.Marshaller<BareMessage> {
        @Override
        public InputStream stream(BareMessage message) {
            return message.fields().toByteString().newInput();
        }

        @Override
        public BareMessage parse(InputStream stream) {
            try {
                return BareMessage.parse(ByteString.readFrom(stream));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
