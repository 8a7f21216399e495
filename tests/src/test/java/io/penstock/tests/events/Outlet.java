package io.penstock.tests.events;

import io.penstock.tests.servers.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Where a test's events go, read as a consumer would. */
public interface Outlet {
    String url();

    /** All that are committed. Those of one key are in order. */
    List<Event> events();

    /** A file in that folder. */
    record Lines(Path file) implements Outlet {
        @Override
        public String url() {
            return "file://" + file;
        }

        @Override
        public List<Event> events() {
            String text = Files.exists(file) ? Folders.read(file) : "";
            return text.substring(0, text.lastIndexOf('\n') + 1)
                    .lines()
                    .map(Event::ofLine)
                    .toList();
        }
    }
}
