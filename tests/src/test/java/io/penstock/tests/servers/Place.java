package io.penstock.tests.servers;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Where one server's programs run and its files lie. Paths are as those programs see them. */
sealed interface Place permits ThisMachine, Container {
    Duration TIMEOUT = Duration.ofMinutes(2);

    /** Comes before all else. The folder is the server's own on this machine, and the port is on loopback. */
    void open(Path folder, int port);

    /** Returns a folder for the server's files. */
    String home();

    String listenAddress();

    /** Writes a file that only the server's user can read. */
    void write(String path, String text);

    String read(String path);

    /** The program is the name of one of the server's own, or an absolute path. */
    ProcessBuilder command(Map<String, String> environment, String program, List<String> args);

    /** Runs a program as a user other than root, and throws if it fails. */
    void run(String program, String... args);

    /** Sends SIGKILL to a server that was started with {@link #command}. */
    void kill(Process server, String pidFile);

    /** Frees whatever the place holds besides the folder that it was given. */
    void release();
}
