package io.penstock.tests.cluster;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** What Linux says that a process listens on. */
public final class ListeningSockets {
    /** As the kernel prints it. */
    static final String LOOPBACK = "0100007F";

    private static final String LISTENING = "0A";

    private ListeningSockets() {}

    static Set<String> addressesOf(long pid) {
        return socketsOf(pid).stream().map(socket -> socket.split(":")[0]).collect(Collectors.toSet());
    }

    public static Set<Integer> portsOf(long pid) {
        return socketsOf(pid).stream()
                .map(socket -> Integer.parseInt(socket.split(":")[1], 16))
                .collect(Collectors.toSet());
    }

    private static Set<String> socketsOf(long pid) {
        Path process = Path.of("/proc", String.valueOf(pid));
        try {
            Set<String> open = openFiles(process);
            Set<String> addresses = new HashSet<>();
            for (File table : process.resolve("net").toFile().listFiles((net, name) -> name.matches("tcp6?"))) {
                Files.readAllLines(table.toPath()).stream()
                        .map(line -> line.strip().split(" +"))
                        .filter(fields -> fields[3].equals(LISTENING) && open.contains("socket:[" + fields[9] + "]"))
                        .forEach(fields -> addresses.add(fields[1]));
            }
            return addresses;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Set<String> openFiles(Path process) throws IOException {
        Set<String> open = new HashSet<>();
        for (File descriptor : process.resolve("fd").toFile().listFiles()) {
            try {
                open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (NoSuchFileException closedMeanwhile) {
                continue;
            }
        }
        return open;
    }
}
