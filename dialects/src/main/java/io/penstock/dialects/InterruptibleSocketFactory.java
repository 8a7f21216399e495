package io.penstock.dialects;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/**
 * Sockets whose reads and writes end when their thread is interrupted, as a plain socket's do not. Flink cancels a
 * task by interrupting it, and kills the whole TaskManager if the task goes on waiting.
 */
public final class InterruptibleSocketFactory extends SocketFactory {
    private static final int SECONDS_BEFORE_PROBES = 60;
    private static final int SECONDS_BETWEEN_PROBES = 10;

    @Override
    public Socket createSocket() throws IOException {
        SocketChannel channel = SocketChannel.open();
        // A statement may take hours, so only the system's probes can tell within minutes that its server has vanished.
        if (channel.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, SECONDS_BEFORE_PROBES)
                    .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, SECONDS_BETWEEN_PROBES);
        }
        return channel.socket();
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw onlyUnconnected();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw onlyUnconnected();
    }

    private static UnsupportedOperationException onlyUnconnected() {
        return new UnsupportedOperationException("The driver connects the socket itself");
    }
}
