package io.penstock.tests.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** Draws the standard workload's catch-up rates as bars, in SVG. */
final class Chart {
    private static final int WIDTH = 640;
    private static final int LABEL_WIDTH = 130;
    private static final int LONGEST_BAR = 450;
    private static final int LINE = 22;

    private Chart() {}

    static String of(List<Report> reports) {
        double fastest = reports.stream()
                .flatMap(Chart::bars)
                .mapToDouble(entry -> entry.catchUpRate().orElseThrow())
                .max()
                .orElse(1);
        StringBuilder body =
                new StringBuilder(text(10, LINE, "bold", "Catch-up, in thousands of source rows a second"));
        int y = LINE;
        for (Report report : reports) {
            y += LINE + 8;
            body.append(text(10, y, "bold", "From " + report.source()));
            for (Report.Entry entry : bars(report).toList()) {
                y += LINE;
                double rate = entry.catchUpRate().orElseThrow();
                int length = (int) Math.round(LONGEST_BAR * rate / fastest);
                body.append(text(20, y, "normal", entry.contender()))
                        .append("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n"
                                .formatted(
                                        LABEL_WIDTH,
                                        y - 13,
                                        length,
                                        entry.contender().equals(Penstock.NAME) ? "#1f6feb" : "#8c959f"))
                        .append(text(LABEL_WIDTH + length + 6, y, "normal", String.valueOf(Math.round(rate))));
            }
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, y + LINE, body);
    }

    private static Stream<Report.Entry> bars(Report report) {
        return report.entries().stream()
                .filter(entry -> entry.run() == 1
                        && entry.size().variant() == Variant.STANDARD
                        && entry.catchUpRate().isPresent());
    }

    private static String text(int x, int y, String weight, String words) {
        return "<text x=\"%d\" y=\"%d\" font-weight=\"%s\">%s</text>\n".formatted(x, y, weight, words);
    }
}
