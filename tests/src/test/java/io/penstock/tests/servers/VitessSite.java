package io.penstock.tests.servers;

import static io.penstock.tests.servers.Ports.LOOPBACK;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** What the parts of a cluster share: a folder, the topology in etcd, the vtctld that edits it, and one end. */
final class VitessSite {
    static final String CELL = "zone1";

    private final Path folder = Folders.createTemporary("penstock-vitess-");
    private final String etcdAddress = LOOPBACK + ":" + Ports.pick();
    private final int vtctldPort = Ports.pick();
    private final Deque<Runnable> closers = new ArrayDeque<>(List.of(() -> Folders.delete(folder)));
    private VitessPrograms programs;
    private Daemon vtctld;
    private boolean closed;

    void start() {
        programs = new VitessPrograms(folder);
        startEtcd();
        vtctld = server(
                "vtctld", "vtctld", vtctldPort, List.of("--cell=" + CELL, "--service-map=grpc-vtctl,grpc-vtctld"));
        vtctld.start();
        controlPatiently("GetCellInfoNames");
        control("AddCellInfo", "--root=/vitess/" + CELL, "--server-address=" + etcdAddress, CELL);
        control("CreateKeyspace", "--durability-policy=none", VitessCluster.KEYSPACE);
    }

    Path folder() {
        return folder;
    }

    /** Returns one of Vitess's servers, not yet started. */
    Daemon server(String name, String program, int grpcPort, List<String> flags) {
        List<String> args = new ArrayList<>(flags);
        args.addAll(List.of("--topo-implementation=etcd2", "--topo-global-root=/vitess/global"));
        args.add("--topo-global-server-address=" + etcdAddress);
        // By default an admin API with no password listens on every interface.
        args.addAll(List.of("--bind-address=" + LOOPBACK, "--grpc-bind-address=" + LOOPBACK));
        args.addAll(List.of("--port=" + Ports.pick(), "--grpc-port=" + grpcPort));
        return daemon(name, programs.command(program, args));
    }

    /** Runs vtctldclient. */
    String control(String... args) {
        List<String> all = new ArrayList<>(List.of("--server=" + LOOPBACK + ":" + vtctldPort));
        all.addAll(List.of(args));
        return Commands.run(programs.command("vtctldclient", all), Duration.ofMinutes(2));
    }

    /** Runs vtctldclient until it succeeds. */
    void controlPatiently(String... args) {
        vtctld.retry(String.join(" ", args), () -> control(args));
    }

    synchronized void onClose(Runnable closer) {
        if (closed) {
            closer.run();
            throw new IllegalStateException("The cluster is closed");
        }
        closers.push(closer);
    }

    synchronized void close() {
        closed = true;
        if (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } finally {
                close();
            }
        }
    }

    private void startEtcd() {
        String peerUrl = "http://" + LOOPBACK + ":" + Ports.pick();
        List<String> args = List.of(
                "--data-dir=" + folder.resolve("etcd"),
                "--unsafe-no-fsync",
                "--listen-client-urls=http://" + etcdAddress,
                "--advertise-client-urls=http://" + etcdAddress,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl);
        daemon("etcd", new Installation(Conda.install("etcd", "3.4.16"), Map.of()).command("etcd", args))
                .start();
    }

    private Daemon daemon(String name, ProcessBuilder command) {
        Daemon daemon = new Daemon(name, command, folder);
        onClose(daemon::close);
        return daemon;
    }
}
