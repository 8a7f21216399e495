package io.penstock.tests.servers;

import static io.penstock.tests.servers.Ports.LOOPBACK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** Stands before the S3 server and spoils chosen requests. Each connection carries one request. */
public final class S3Proxy implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?im)^Content-Length: (\\d+)");

    public enum Fault {
        NONE,
        /** The server acts on the request, and the client hears nothing. */
        LOSE_REPLY,
        /** The reply lacks its last byte. */
        CUT_REPLY,
        /** The server never sees the request, and the client is told that a rival's write is under way. */
        CONFLICT,
        /** The server sees a PUT without its If-None-Match. */
        DROP_CONDITION
    }

    private final S3Server server;
    private final Function<String, Fault> faultOfMethod;
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> heads = new CopyOnWriteArrayList<>();

    /** The function is given each request's method, such as PUT. */
    public S3Proxy(S3Server server, Function<String, Fault> faultOfMethod) throws IOException {
        this.server = server;
        this.faultOfMethod = faultOfMethod;
        this.listener = new ServerSocket(Ports.pick(), 0, InetAddress.getByName(LOOPBACK));
        threads.execute(this::accept);
    }

    /** The same location, reached through this proxy. */
    public String reroute(String location) {
        return location.replace(server.endpoint().toString(), "http://" + LOOPBACK + ":" + listener.getLocalPort());
    }

    /** The request line and headers of each request so far, as the client sent them. */
    public List<String> heads() {
        return List.copyOf(heads);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException e) {
            // The proxy was closed.
        }
    }

    private void serve(Socket client) {
        try (client) {
            client.setSoTimeout(TIMEOUT_MILLIS);
            InputStream request = new BufferedInputStream(client.getInputStream());
            String head = readHead(request);
            heads.add(head);
            if (head.contains("100-continue")) {
                client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
            }
            Matcher length = CONTENT_LENGTH.matcher(head);
            byte[] body = request.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            client.getOutputStream().write(replyTo(head, body).getBytes(ISO_8859_1));
        } catch (IOException e) {
            // The client sees a broken connection, as it would with any proxy.
        }
    }

    private String replyTo(String head, byte[] body) throws IOException {
        return switch (faultOfMethod.apply(head.substring(0, head.indexOf(' ')))) {
            case NONE -> forward(head, body);
            case LOSE_REPLY -> {
                forward(head, body);
                yield "";
            }
            case CUT_REPLY -> {
                String reply = forward(head, body);
                yield reply.substring(0, reply.length() - 1);
            }
            case CONFLICT -> "HTTP/1.1 409 Conflict\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
            case DROP_CONDITION -> forward(plainWrite(head, body), body);
        };
    }

    /** The client's signature covers the condition, so the proxy signs the write anew with the tests' credentials. */
    private String plainWrite(String head, byte[] body) {
        String path = head.split(" ", 3)[1];
        SdkHttpRequest unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.PUT)
                .uri(server.endpoint().resolve(path))
                .putHeader("Content-Length", String.valueOf(body.length))
                .build();
        Map<String, String> login = server.environment();
        SignedRequest signed = AwsV4HttpSigner.create()
                .sign(signing -> signing.request(unsigned)
                        .payload(ContentStreamProvider.fromByteArray(body))
                        .identity(AwsCredentialsIdentity.create(
                                login.get("AWS_ACCESS_KEY_ID"), login.get("AWS_SECRET_ACCESS_KEY")))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, login.get("AWS_REGION")));
        StringBuilder plain = new StringBuilder("PUT " + path + " HTTP/1.1\r\n");
        signed.request().forEachHeader((name, values) -> plain.append(name + ": " + values.get(0) + "\r\n"));
        return plain.toString();
    }

    private String forward(String head, byte[] body) throws IOException {
        String closing = without("Connection|Expect", head).stripTrailing() + "\r\nConnection: close\r\n\r\n";
        try (Socket upstream = new Socket(LOOPBACK, server.endpoint().getPort())) {
            upstream.setSoTimeout(TIMEOUT_MILLIS);
            upstream.getOutputStream().write(closing.getBytes(ISO_8859_1));
            upstream.getOutputStream().write(body);
            return new String(upstream.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static String without(String headers, String head) {
        return head.replaceAll("(?im)^(" + headers + "):.*\r\n", "");
    }

    private static String readHead(InputStream request) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = request.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }
}
