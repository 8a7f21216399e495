package io.penstock.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.Repeater;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Answers GET and HEAD requests for a few fixed paths. It takes nothing from a request but its method and its path. */
final class StatusServer implements AutoCloseable {
    private static final int THREADS = 4;

    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, Repeater.daemons("penstock-http"));
    private final Map<String, Supplier<Reply>> paths;

    record Reply(int status, String type, String body) {
        static Reply text(int status, String line) {
            return new Reply(status, "text/plain; charset=utf-8", line + "\n");
        }
    }

    /** The address is as the user typed it. */
    StatusServer(String address, Map<String, Supplier<Reply>> paths) {
        this.paths = paths;
        // These are the only way to keep a client that never finishes from holding a thread or a socket for ever.
        System.setProperty("sun.net.httpserver.maxReqTime", "5");
        System.setProperty("sun.net.httpserver.maxRspTime", "30");
        System.setProperty("jdk.httpserver.maxConnections", "200");
        try {
            server = HttpServer.create(parse(address), 0);
        } catch (IOException e) {
            throw Arguments.wrong("Cannot listen on %s: %s. Give --listen a free port, on an address of this machine."
                    .formatted(address, e.getMessage()));
        }
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        InetSocketAddress bound = server.getAddress();
        return "http://%s/"
                .formatted(HostAndPort.fromParts(InetAddresses.toAddrString(bound.getAddress()), bound.getPort()));
    }

    /** Without a host it is loopback, so that nothing is opened to the network unasked. */
    private static InetSocketAddress parse(String address) {
        try {
            HostAndPort given = HostAndPort.fromString(address.matches("\\d+") ? ":" + address : address);
            return given.getHost().isEmpty()
                    ? new InetSocketAddress(InetAddress.getLoopbackAddress(), given.getPort())
                    : new InetSocketAddress(given.getHost(), given.getPort());
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw Arguments.wrong(
                    "Cannot read --listen %s. Write a host and a port, such as 127.0.0.1:9464.".formatted(address));
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean head = exchange.getRequestMethod().equals("HEAD");
            Reply reply = head || exchange.getRequestMethod().equals("GET")
                    ? paths.getOrDefault(
                                    exchange.getRequestURI().getPath(),
                                    () -> Reply.text(404, "There is only /, /health and /metrics."))
                            .get()
                    : Reply.text(405, "This server is read-only.");
            byte[] body = reply.body().getBytes(UTF_8);
            Map.of(
                            "Content-Type", reply.type(),
                            "Allow", "GET, HEAD",
                            "Cache-Control", "no-store",
                            "X-Content-Type-Options", "nosniff",
                            "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
                    .forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(reply.status(), head ? -1 : body.length);
            if (!head) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
