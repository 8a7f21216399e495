package io.penstock.cli.service;

import static io.penstock.cli.service.Html.escape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.status.StatusReport;
import io.penstock.model.error.Counts;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Durations;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Words a run as one page of HTML, which has no script, loads nothing else, and reloads itself. */
final class StatusPage {
    private static final int MAX_ROWS = 100;
    private static final String FRAME = """
            <!doctype html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="refresh" content="5">
            <link rel="icon" href="data:,">
            <title>%1$s - Penstock</title>
            <style>%2$s</style>
            </head>
            <body>
            <header><h1>%1$s</h1>%3$s</header>
            <p class="quiet">From %4$s, as of %5$s</p>
            %6$s
            <h2>Scopes</h2>
            %7$s
            <h2>Lag</h2>
            %8$s
            <h2>Copy</h2>
            %9$s
            <h2>Last error</h2>
            %10$s
            </body>
            </html>
            """;

    private final String style;

    StatusPage() {
        try {
            style = Resources.toString(Resources.getResource(StatusPage.class, "status.css"), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String of(Situation now, List<LagHistory.Sample> lags) {
        List<String> problems = now.problems();
        return FRAME.formatted(
                escape(now.pipeline().name()),
                style,
                problems.isEmpty() ? badge("healthy", "good") : badge("not healthy", "bad"),
                escape(now.pipeline().source()),
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                problems.stream()
                        .limit(MAX_ROWS)
                        .map(problem -> "<p class=\"problem\">%s</p>".formatted(escape(problem)))
                        .collect(joining()),
                scopes(now),
                LagPlot.of(lags),
                copies(TableCopy.allIn(now)),
                lastErrors(now));
    }

    private static String scopes(Situation now) {
        List<List<String>> rows = now.scopes().stream()
                .sorted(Comparator.comparing(scope -> scope.report().state().equals(Phase.LIVE.label())))
                .map(StatusPage::cellsOf)
                .toList();
        return bounded("scopes", List.of("Scope", "State", "Lag", "Rows", "Waiting on"), rows, "scope");
    }

    private static List<String> cellsOf(Situation.ScopeSituation scope) {
        StatusReport report = scope.report();
        Progress progress = scope.view().progress();
        BuildStatus building = scope.view().building();
        String tone = switch (report.state()) {
            case "live" -> "good";
            case "failed", "retrying" -> "bad";
            default -> "busy";
        };
        return List.of(
                "%s<small>%s</small>"
                        .formatted(
                                escape(scope.name()),
                                escape(scope.part().block().destinations())),
                badge(report.state(), tone),
                scope.seen()
                        .lag()
                        .map(lag -> lag.toMinutes() < 2
                                ? String.format(Locale.ROOT, "%.1f s", lag.toMillis() / 1000.0)
                                : Durations.brief(lag))
                        .orElse(""),
                progress == null ? "" : ProgressDisplay.counts(progress),
                escape(
                        report.waitingOn() != null
                                ? report.waitingOn()
                                : building.isDone() ? "nothing" : "the target: " + building.activity()));
    }

    private static String copies(List<TableCopy> tables) {
        return bounded(
                "tables",
                List.of("Table", "Copy", "Progress", "Rows read since the job started"),
                tables.stream().map(StatusPage::cellsOf).toList(),
                "table");
    }

    private static List<String> cellsOf(TableCopy copy) {
        Long estimate = copy.estimate();
        boolean done = copy.stage() == TableCopy.Stage.COPIED;
        boolean foreseen = !done && estimate != null && estimate > copy.rows();
        return List.of(
                escape(copy.table()),
                copy.stage().name().toLowerCase(Locale.ROOT)
                        + (copy.reason() == null ? "" : "<small>because %s</small>".formatted(escape(copy.reason()))),
                done
                        ? "<progress value=\"1\"></progress>"
                        : foreseen
                                ? "<progress value=\"%s\" max=\"%s\"></progress>".formatted(copy.rows(), estimate)
                                : "",
                done && copy.rows() == 0
                        ? ""
                        : String.format(Locale.ROOT, "%,d", copy.rows())
                                + (foreseen ? String.format(Locale.ROOT, " of an estimated %,d", estimate) : ""));
    }

    private static String lastErrors(Situation now) {
        Stream<String> ofJob = Stream.ofNullable(now.run().failure())
                .map(failure ->
                        failure.at().truncatedTo(ChronoUnit.SECONDS) + " " + Situation.publicWords(failure.error()));
        Stream<String> ofScopes = now.scopes().stream()
                .filter(scope -> !scope.isSetAside())
                .flatMap(scope ->
                        Situation.errorOf(scope.view().status()).map(error -> scope.name() + ": " + error).stream());
        String errors = Stream.concat(ofJob, ofScopes)
                .limit(MAX_ROWS)
                .map(error -> "<p class=\"error\">%s</p>".formatted(escape(error)))
                .collect(joining());
        return errors.isEmpty() ? "<p class=\"quiet\">There has been none since the start.</p>" : errors;
    }

    private static String bounded(String id, List<String> headings, List<List<String>> rows, String noun) {
        if (rows.isEmpty()) {
            return "<p class=\"quiet\">The job has not started yet.</p>";
        }
        return Html.table(id, headings, rows.subList(0, Math.min(rows.size(), MAX_ROWS)))
                + (rows.size() > MAX_ROWS
                        ? "<p class=\"quiet\">The list leaves out %s.</p>"
                                .formatted(Counts.of(rows.size() - MAX_ROWS, noun))
                        : "");
    }

    private static String badge(String text, String tone) {
        return "<span class=\"badge %s\">%s</span>".formatted(tone, escape(text));
    }
}
