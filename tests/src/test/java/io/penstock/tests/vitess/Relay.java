package io.penstock.tests.vitess;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.VitessCluster;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Stands between a job and the real vtgate's gRPC port, to see what crosses the wire or to change it. */
final class Relay implements AutoCloseable {
    // It has no TLS, and would print a stack trace for each handshake that a job tries.
    private static final Logger CONNECTIONS =
            Logger.getLogger("io.grpc.netty.shaded.io.grpc.netty.NettyServerTransport.connections");

    static {
        CONNECTIONS.setLevel(Level.WARNING);
    }

    final List<Metadata> logins = new CopyOnWriteArrayList<>();
    final List<ByteString> responses = new CopyOnWriteArrayList<>();
    /** Gives what to send in place of a response; null breaks the call off. */
    volatile UnaryOperator<UnknownFieldSet> editor = response -> response;

    private final ManagedChannel vtgate;
    private final Server server;

    Relay(VitessCluster cluster) throws IOException {
        vtgate = Grpc.newChannelBuilderForAddress(
                        cluster.host(), cluster.grpcPort(), InsecureChannelCredentials.create())
                .build();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(Ports.LOOPBACK, Ports.pick()))
                .addService(ServerServiceDefinition.builder("vtgateservice.Vitess")
                        .addMethod(BareVStream.METHOD, this::forward)
                        .build())
                .build()
                .start();
    }

    /** Edits each message that lies at the end of a path of field numbers. */
    static UnknownFieldSet edit(UnknownFieldSet message, List<Integer> path, UnaryOperator<UnknownFieldSet> change) {
        if (path.isEmpty()) {
            return change.apply(message);
        }
        UnknownFieldSet.Builder edited = message.toBuilder().clearField(path.get(0));
        for (ByteString inner : message.getField(path.get(0)).getLengthDelimitedList()) {
            edited.mergeLengthDelimitedField(
                    path.get(0),
                    edit(BareMessage.parse(inner).fields(), path.subList(1, path.size()), change)
                            .toByteString());
        }
        return edited.build();
    }

    int port() {
        return server.getPort();
    }

    String wire() {
        return ByteString.copyFrom(responses).toStringUtf8();
    }

    @Override
    public void close() {
        server.shutdownNow();
        vtgate.shutdownNow();
    }

    private ServerCall.Listener<BareMessage> forward(ServerCall<BareMessage, BareMessage> job, Metadata login) {
        logins.add(login);
        ClientCall<BareMessage, BareMessage> call = vtgate.newCall(BareVStream.METHOD, CallOptions.DEFAULT);
        Metadata copy = new Metadata();
        copy.merge(login);
        job.sendHeaders(new Metadata());
        job.request(1);
        call.start(
                new ClientCall.Listener<>() {
                    private boolean broken;

                    @Override
                    public void onMessage(BareMessage response) {
                        responses.add(response.fields().toByteString());
                        UnknownFieldSet edited = broken ? null : editor.apply(response.fields());
                        broken = edited == null;
                        if (broken) {
                            call.cancel("broken off", null);
                        } else {
                            job.sendMessage(new BareMessage(edited));
                        }
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        job.close(broken ? Status.UNAVAILABLE : status, new Metadata());
                    }
                },
                copy);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(BareMessage request) {
                call.sendMessage(request);
                call.halfClose();
                call.request(Integer.MAX_VALUE);
            }

            @Override
            public void onCancel() {
                call.cancel("the job has gone", null);
            }
        };
    }
}
