package io.penstock.cli.service;

import static java.util.stream.Collectors.joining;

import com.google.common.html.HtmlEscapers;
import java.util.List;

/** The few pieces of markup that the page repeats. */
final class Html {
    private Html() {}

    static String escape(Object text) {
        return HtmlEscapers.htmlEscaper().escape(text.toString());
    }

    /** The cells are markup already. */
    static String table(String id, List<String> headings, List<List<String>> rows) {
        return rows.stream()
                .map(cells -> row("td", cells))
                .collect(joining("\n", "<table id=\"%s\">%s".formatted(id, row("th", headings)), "</table>"));
    }

    private static String row(String tag, List<String> cells) {
        return cells.stream()
                .map(cell -> "<%1$s>%2$s</%1$s>".formatted(tag, cell))
                .collect(joining("", "<tr>", "</tr>"));
    }
}
