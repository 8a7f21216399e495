package io.penstock.tests.benchmark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Draws the standard workload's median catch-up rates as bars, in SVG. */
final class Chart {
    private static final int WIDTH = 640;
    private static final int LABEL_WIDTH = 130;
    private static final int LONGEST_BAR = 450;
    private static final int LINE = 22;

    private Chart() {}

    static String of(List<Report> reports) {
        Map<String, Map<String, Double>> bySource = new LinkedHashMap<>();
        for (Report report : reports) {
            List<Report.Entry> standard = report.entries().stream()
                    .filter(entry -> entry.size().variant() == Variant.STANDARD)
                    .toList();
            bySource.put(report.source(), new Summary(standard).catchUpRates());
        }
        return draw(bySource);
    }

    private static String draw(Map<String, Map<String, Double>> bySource) {
        double fastest = bySource.values().stream()
                .flatMap(rates -> rates.values().stream())
                .mapToDouble(Double::doubleValue)
                .max()
                .orElse(1);
        StringBuilder body =
                new StringBuilder(text(10, LINE, "bold", "Catch-up, in thousands of source rows a second"));
        int y = LINE;
        for (Map.Entry<String, Map<String, Double>> source : bySource.entrySet()) {
            y += LINE + 8;
            body.append(text(10, y, "bold", "From " + source.getKey()));
            for (Map.Entry<String, Double> bar : source.getValue().entrySet()) {
                y += LINE;
                double rate = bar.getValue();
                int length = (int) Math.round(LONGEST_BAR * rate / fastest);
                body.append(text(20, y, "normal", bar.getKey()))
                        .append("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n"
                                .formatted(
                                        LABEL_WIDTH,
                                        y - 13,
                                        length,
                                        bar.getKey().equals(Penstock.NAME) ? "#1f6feb" : "#8c959f"))
                        .append(text(LABEL_WIDTH + length + 6, y, "normal", String.valueOf(Math.round(rate))));
            }
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, y + LINE, body);
    }

    private static String text(int x, int y, String weight, String words) {
        return "<text x=\"%d\" y=\"%d\" font-weight=\"%s\">%s</text>\n".formatted(x, y, weight, words);
    }
}
