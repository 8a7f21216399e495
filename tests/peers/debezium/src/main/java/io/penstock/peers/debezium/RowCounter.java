package io.penstock.peers.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts a connector's records until stdin closes. The arguments are a file, whose first eight bytes are kept at the
 * count, and Debezium's options as key=value.
 */
public final class RowCounter {
    private RowCounter() {}

    public static void main(String[] args) throws IOException {
        FileChannel countFile = FileChannel.open(Path.of(args[0]), StandardOpenOption.WRITE);
        Properties options = new Properties();
        for (int i = 1; i < args.length; i++) {
            String[] option = args[i].split("=", 2);
            options.setProperty(option[0], option[1]);
        }
        AtomicLong count = new AtomicLong();
        // Connect's own records, so that nothing is serialised.
        Thread engine = new Thread(DebeziumEngine.create(Connect.class)
                .using(options)
                .notifying((records, committer) -> {
                    if (!records.isEmpty()) {
                        committer.markProcessed(records.get(records.size() - 1));
                    }
                    committer.markBatchFinished();
                    write(countFile, count.addAndGet(records.size()));
                })
                .using((success, message, error) -> fail(message, error))
                .build());
        engine.start();
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    private static void write(FileChannel file, long count) {
        try {
            file.write(ByteBuffer.allocate(Long.BYTES).putLong(0, count), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void fail(String message, Throwable error) {
        new IllegalStateException("The engine has ended: " + message, error).printStackTrace();
        System.exit(1);
    }
}
