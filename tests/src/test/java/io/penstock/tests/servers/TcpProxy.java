package io.penstock.tests.servers;

import io.penstock.model.time.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Stands before a test server on loopback, and delays or spoils its connections. */
public final class TcpProxy implements AutoCloseable {
    private static final int PACKET_BYTES = 64 * 1024;
    private static final int PACKETS_IN_FLIGHT = 256;

    private record Packet(byte[] bytes, long dueNanos) {}

    private final ServerSocket listener;
    private final Duration eachWay;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "proxy");
        thread.setDaemon(true);
        return thread;
    });
    private final AtomicReference<Pattern> unanswered = new AtomicReference<>();
    private volatile Consumer<byte[]> greetingEditor = greeting -> {};
    private volatile Consumer<String> requestListener;
    private volatile int serverPort;
    private volatile boolean away;
    private volatile CountDownLatch flowing = new CountDownLatch(0);

    public TcpProxy(int serverPort, Duration roundTrip) {
        this.serverPort = serverPort;
        this.eachWay = roundTrip.dividedBy(2);
        try {
            listener = new ServerSocket(Ports.pick(), 200, InetAddress.getByName(Ports.LOOPBACK));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The same URL, through this proxy. */
    public String reroute(String url) {
        return url.replaceFirst("([:=])" + serverPort + "\\b", "$1" + port());
    }

    /** As when a host's name moves to another server. */
    public void pointAt(int port) {
        serverPort = port;
        cut();
    }

    /** Breaks every connection, and each new one, until {@link #comeBack}. */
    public void goAway() {
        away = true;
        cut();
    }

    public void comeBack() {
        away = false;
    }

    public boolean hasClients() {
        return links.stream().anyMatch(link -> !link.orphaned);
    }

    public void cut() {
        links.forEach(Link::close);
    }

    /** The clients' ends break, and the server hears nothing of it. */
    public void orphan() {
        links.forEach(link -> {
            link.orphaned = true;
            closeQuietly(link.client);
        });
    }

    /** The present connections never pass anything again, and their clients hear nothing of it, as when a firewall has forgotten them. */
    public void silence() {
        links.forEach(link -> link.silenced = true);
    }

    /** Nothing passes, and nothing breaks, until {@link #resume}. */
    public void stall() {
        flowing = new CountDownLatch(1);
    }

    public void resume() {
        flowing.countDown();
    }

    /** The next request that has this text reaches the server, and its connection breaks in place of the reply. */
    public void loseReplyTo(Pattern request) {
        unanswered.set(request);
    }

    /** Changes, in place, the first bytes that the server sends on each new connection. */
    public void editGreetings(Consumer<byte[]> editor) {
        greetingEditor = editor;
    }

    /** Counts the requests from now on that have this text. */
    public AtomicInteger count(Pattern request) {
        AtomicInteger count = new AtomicInteger();
        requestListener = text -> count.addAndGet(request.matcher(text).find() ? 1 : 0);
        return count;
    }

    public boolean hasLostReply() {
        return unanswered.get() == null;
    }

    @Override
    public void close() {
        closeQuietly(listener);
        cut();
        threads.shutdownNow();
    }

    private void accept() {
        while (!listener.isClosed()) {
            Link link = new Link();
            try {
                link.client = listener.accept();
                link.server = new Socket(Ports.LOOPBACK, serverPort);
                link.client.setTcpNoDelay(true);
                link.server.setTcpNoDelay(true);
                links.add(link);
                if (away) {
                    link.close();
                    continue;
                }
                link.relay(link.client, link.server);
                link.relay(link.server, link.client);
            } catch (IOException | RejectedExecutionException gone) {
                link.close();
            }
        }
    }

    private static void closeQuietly(Closeable end) {
        try {
            if (end != null) {
                end.close();
            }
        } catch (IOException e) {
            // It is as closed as it can be.
        }
    }

    private final class Link {
        private Socket client;
        private Socket server;
        private volatile boolean orphaned;
        private volatile boolean silenced;
        private volatile boolean losesReply;
        private boolean greeted;

        void relay(Socket from, Socket to) {
            BlockingQueue<Packet> inFlight = new ArrayBlockingQueue<>(PACKETS_IN_FLIGHT);
            threads.submit(() -> receive(from, inFlight));
            threads.submit(() -> send(inFlight, to));
        }

        /** An empty packet is the end. */
        private Void receive(Socket from, BlockingQueue<Packet> inFlight) throws InterruptedException {
            byte[] buffer = new byte[PACKET_BYTES];
            int count;
            do {
                try {
                    count = Math.max(0, from.getInputStream().read(buffer));
                } catch (IOException broken) {
                    count = 0;
                }
                if (from == server && count > 0 && !greeted) {
                    greeted = true;
                    greetingEditor.accept(buffer);
                }
                if (from == client && requestListener != null) {
                    requestListener.accept(new String(buffer, 0, count, StandardCharsets.ISO_8859_1));
                }
                Pattern request = unanswered.get();
                if (from == server && losesReply) {
                    count = 0;
                } else if (from == client
                        && request != null
                        && request.matcher(new String(buffer, 0, count, StandardCharsets.ISO_8859_1))
                                .find()) {
                    losesReply = unanswered.compareAndSet(request, null);
                }
                inFlight.put(new Packet(Arrays.copyOf(buffer, count), System.nanoTime() + eachWay.toNanos()));
            } while (count > 0);
            return null;
        }

        private Void send(BlockingQueue<Packet> inFlight, Socket to) throws InterruptedException {
            for (Packet packet = inFlight.take(); packet.bytes().length > 0; packet = inFlight.take()) {
                if (!eachWay.isZero()) {
                    Deadline.rest(Duration.ofNanos(Math.max(0, packet.dueNanos() - System.nanoTime()))
                            .plusNanos(500_000));
                }
                flowing.await();
                try {
                    to.getOutputStream().write(silenced ? new byte[0] : packet.bytes());
                } catch (IOException broken) {
                    closeUnlessOrphaned();
                }
            }
            flowing.await();
            if (!silenced || to == server) {
                closeUnlessOrphaned();
            }
            return null;
        }

        private void closeUnlessOrphaned() {
            if (!orphaned) {
                close();
            }
        }

        void close() {
            links.remove(this);
            closeQuietly(client);
            closeQuietly(server);
        }
    }
}
