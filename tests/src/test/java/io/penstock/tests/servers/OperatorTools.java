package io.penstock.tests.servers;

import com.sun.security.auth.module.UnixSystem;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;

/** The programs with which an operator looks at a service. Each is the machine's own, or else Debian's. */
public final class OperatorTools {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** What the browser has made of a page. */
    public record Rendering(String dom, BufferedImage picture) {}

    private OperatorTools() {}

    public static int freePort() {
        return Ports.pick();
    }

    /** Throws if promtool fails. */
    public static String promtool(String... arguments) {
        List<String> command = new ArrayList<>(List.of(Environment.findOnPath("promtool")
                .orElseGet(() -> Debian.filesOf("prometheus").resolve("usr/bin/promtool"))
                .toString()));
        command.addAll(List.of(arguments));
        return Commands.run(command, TIMEOUT);
    }

    /** Returns the complaints of systemd-analyze about that unit, and throws if it fails. */
    public static List<String> verifyUnit(Path unit) {
        return Commands.run(
                        Debian.provide("systemd-analyze", "systemd")
                                .command("systemd-analyze", List.of("verify", unit.toString())),
                        TIMEOUT)
                .lines()
                .filter(line -> line.contains("penstock"))
                .toList();
    }

    /** Loads the page in headless Chromium, which can resolve no name. */
    public static Rendering render(String url) {
        Path folder = Folders.createTemporary("penstock-chromium-");
        Path picture = folder.resolve("page.png");
        List<String> arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile"),
                "--window-size=960,900",
                "--screenshot=" + picture,
                "--dump-dom",
                url));
        if (new UnixSystem().getUid() == 0) {
            arguments.add(0, "--no-sandbox");
        }
        try {
            String output = Commands.run(chromium(arguments), TIMEOUT);
            return new Rendering(
                    output.replaceFirst("(?s).*?(<html.*</html>).*", "$1"), ImageIO.read(picture.toFile()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Folders.delete(folder);
        }
    }

    private static ProcessBuilder chromium(List<String> arguments) {
        Installation installed = Debian.provide("chromium", "chromium", "fonts-dejavu-core");
        ProcessBuilder builder = installed.command("chromium", arguments);
        if (!installed.environment().isEmpty()) {
            // The package's script looks for the browser under /usr, and PulseAudio keeps a library in a folder of its
            // own.
            builder.command()
                    .set(0, installed.prefix().resolve("lib/chromium/chromium").toString());
            builder.environment()
                    .computeIfPresent(
                            "LD_LIBRARY_PATH",
                            (name, folders) -> folders + ":" + folders.replaceAll("(?=:|$)", "/pulseaudio"));
        }
        return builder;
    }
}
