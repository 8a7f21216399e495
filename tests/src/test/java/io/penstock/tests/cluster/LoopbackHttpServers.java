package io.penstock.tests.cluster;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Flink's Prometheus reporter has no option for its address. In a test's cluster, this gives it loopback. */
public final class LoopbackHttpServers extends HttpServerProvider {
    private final HttpServerProvider usual;

    public LoopbackHttpServers() throws ReflectiveOperationException {
        usual = (HttpServerProvider) Class.forName("sun.net.httpserver.DefaultHttpServerProvider")
                .getConstructor()
                .newInstance();
    }

    /** Puts this class alone in the folder, and gives the environment in which Flink's processes use it. */
    static Map<String, String> install(Path folder) throws IOException {
        String file = LoopbackHttpServers.class.getName().replace('.', '/') + ".class";
        Files.createDirectories(folder.resolve(file).getParent());
        try (InputStream bytes = LoopbackHttpServers.class.getResourceAsStream("/" + file)) {
            Files.copy(bytes, folder.resolve(file));
        }
        return Map.of(
                "HADOOP_CLASSPATH",
                folder.toString(),
                "JAVA_TOOL_OPTIONS",
                "--add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED -Dcom.sun.net.httpserver.HttpServerProvider="
                        + LoopbackHttpServers.class.getName());
    }

    @Override
    public HttpServer createHttpServer(InetSocketAddress address, int backlog) throws IOException {
        return usual.createHttpServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort()), backlog);
    }

    @Override
    public HttpsServer createHttpsServer(InetSocketAddress address, int backlog) {
        throw new UnsupportedOperationException();
    }
}
