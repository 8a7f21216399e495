package io.penstock.tests.servers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Picks loopback ports below the range that client sockets draw from, so that none is taken during a restart. */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    // A stopped server's port looks free, but the server may come back.
    private static final Set<Integer> HANDED_OUT = new HashSet<>();

    private Ports() {}

    public static synchronized int pick() {
        for (int attempt = 0; attempt < 100; attempt++) {
            // Each JVM of the tests has its own ports. With two threads, Maven numbers the JVMs from one to six.
            int port =
                    8 * ThreadLocalRandom.current().nextInt(2_500, 4_096) + Integer.getInteger("penstock.fork", 0) % 8;
            if (HANDED_OUT.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Cannot find a free port on " + LOOPBACK);
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(LOOPBACK, port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
