package io.penstock.tests.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A Markdown table under a caption, with each column as wide as its widest cell. */
final class Table {
    private final String caption;
    private final List<List<String>> rows = new ArrayList<>();

    Table(String caption, String... headings) {
        this.caption = caption;
        add(headings);
    }

    void add(String... cells) {
        rows.add(List.of(cells));
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>(rows.stream().map(this::line).toList());
        lines.add(1, lines.get(0).replaceAll("[^|]", "-"));
        return "\n" + caption + "\n\n" + String.join("\n", lines) + "\n";
    }

    private String line(List<String> cells) {
        List<String> padded = IntStream.range(0, cells.size())
                .mapToObj(column -> " ".repeat(width(column) - cells.get(column).length()) + cells.get(column))
                .toList();
        return "| " + String.join(" | ", padded) + " |";
    }

    private int width(int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
