package io.penstock.cli.verify;

import static java.util.stream.Collectors.joining;

import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.cli.common.ScopeWords;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.sinks.control.ScopeStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description = "Compares every row and column of the target with the source, while both are live.")
public final class VerifyCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Mixin
    private final VerifyArguments arguments = new VerifyArguments();

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Compare only this table. It can be given more than once.")
    private Set<String> tables = new LinkedHashSet<>();

    // These are the names of the tables in the scopes that have been opened.
    private final Set<String> names = new TreeSet<>();

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws IOException {
        List<PipelineScope> chosen = scope.chosen(pipeline);
        Verifier.Request request = arguments.request(tables);
        List<Verifier.Report> reports = new ArrayList<>();
        Findings failures = new Findings();
        List<ScopeStatus> statuses = statusesOf(pipeline, state);
        Map<PipelineScope, Object> byScope = new LinkedHashMap<>();
        for (PipelineScope each : chosen) {
            if (chosen.size() > 1
                    && StoredNames.statusOf(statuses, pipeline, each)
                            .filter(status -> status.code() == ErrorCode.CUT_OVER)
                            .isPresent()) {
                continue;
            } else if (each.target() == null && chosen.stream().anyMatch(other -> other.target() != null)) {
                continue;
            }
            try {
                verify(each, StoredNames.statusOf(statuses, pipeline, each), state, request, out)
                        .ifPresent(report -> {
                            reports.add(report);
                            byScope.put(each, report);
                        });
            } catch (PenstockException e) {
                // The other scopes are still compared.
                failures.problem(each.blame(e));
            }
        }
        if (arguments.json() && !byScope.isEmpty()) {
            printJson(scope.report(pipeline, byScope));
        }
        failures.throwAllProblems();
        for (String table : tables) {
            if (!names.contains(table)) {
                throw new PenstockException(
                        ErrorCode.UNKNOWN_TABLE,
                        "Cannot verify %s: the pipeline has no such table.%s"
                                .formatted(table, Spelling.suggest(table, names)));
            }
        }

        return reports.stream().mapToInt(VerifyCommand::exitCode).max().orElse(0);
    }

    /** Returns no statuses unless an embedded job is running and answers. */
    private static List<ScopeStatus> statusesOf(Pipeline pipeline, StateDirectory state) {
        try {
            return state.restAddress()
                    .map(address -> ScopeControl.of(new FlinkRest(address), pipeline.name())
                            .look())
                    .orElse(List.of());
        } catch (PenstockException ending) {
            return List.of();
        }
    }

    /** Returns empty if the scope has none of the tables that were asked for. */
    private Optional<Verifier.Report> verify(
            PipelineScope block,
            Optional<ScopeStatus> status,
            StateDirectory state,
            Verifier.Request request,
            PrintWriter out) {
        status.ifPresent(known -> ScopeWords.requireWritten(block, known, "compare the target"));
        boolean cutOver =
                status.filter(known -> known.code() == ErrorCode.CUT_OVER).isPresent();
        try (SourceAndTarget ends = new SourceAndTarget(
                StoredNames.resolve(block),
                () -> !cutOver && state.restAddress().isPresent())) {
            if (!tables.isEmpty() && !hasChosenTable(ends, request)) {
                return Optional.empty();
            } else if (block.label() != null && !arguments.json()) {
                out.println("Scope " + block.label());
            }
            Verifier.Report report =
                    new Verifier(ends, request).run(arguments.json() ? table -> {} : table -> print(table, out));
            if (!arguments.json()) {
                printSummary(report, out);
            }
            return Optional.of(report);
        }
    }

    private boolean hasChosenTable(SourceAndTarget ends, Verifier.Request request) {
        ends.requireCurrent(request.timeout());
        Set<String> own = Verifier.tablesOf(ends.scope()).keySet();
        names.addAll(own);
        return !Collections.disjoint(tables, own);
    }

    public static void print(TableReport table, PrintWriter out) {
        String counts = Stream.of(
                        count(table.missing(), "missing"),
                        count(table.extra(), "extra"),
                        count(table.different(), "different"),
                        count(table.unsettled(), "unsettled"),
                        count(table.repaired(), "repaired"))
                .flatMap(Optional::stream)
                .collect(joining(", "));
        TableReport.Copy copy = table.copyOnly();
        String state = copy != null ? "copy-only, " + copy.label() : counts.isEmpty() ? "equal" : counts;
        out.printf("%s: %s, %s%n", table.table(), Counts.of(table.rows(), "row"), state);
        for (Difference difference : table.keys()) {
            out.printf(
                    "  %-10s%s%s%s%n",
                    difference.kind().label(),
                    difference.key(),
                    difference.columns().isEmpty() ? "" : " in " + String.join(", ", difference.columns()),
                    difference.repaired() ? ": repaired" : "");
        }
        long unnamed = table.missing()
                + table.extra()
                + table.different()
                + table.unsettled()
                - table.keys().size();
        count(unnamed, "more").ifPresent(more -> out.printf("  and %s%n", more));
        out.flush();
    }

    public static void printSummary(Verifier.Report report, PrintWriter out) {
        report.notes().forEach(out::println);
        long repaired = report.sum(TableReport::repaired);
        long left = report.sum(TableReport::differencesLeft);
        if (repaired > 0) {
            out.printf(Locale.ROOT, "Rows repaired: %,d.%n", repaired);
        }
        if (report.ok() && !report.staleCopies().isEmpty()) {
            out.println(
                    "The target equals the source, but for the copy-only %s, which `penstock ... --repair` copies again."
                            .formatted(String.join(", ", report.staleCopies())));
        } else if (report.ok()) {
            long rows = report.sum(TableReport::rows);
            out.printf("The target equals the source, in %s %s.%n", rows == 1 ? "its" : "all", Counts.of(rows, "row"));
        } else if (left > 0) {
            out.printf(Locale.ROOT, "The target differs from the source. Rows that are wrong: %,d.%n", left);
        }
    }

    /** Rows that could not be settled are neither a pass nor a difference. */
    public static int exitCode(Verifier.Report report) {
        if (!report.ok() && report.sum(TableReport::differencesLeft) == 0) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot tell whether the target is right in %s: the source kept changing there, or the job fell behind. Run again, or raise --timeout."
                            .formatted(Counts.of(report.sum(TableReport::unsettled), "row")));
        }
        return report.ok() ? 0 : 1;
    }

    private static Optional<String> count(long count, String what) {
        return count == 0 ? Optional.empty() : Optional.of(String.format(Locale.ROOT, "%,d %s", count, what));
    }
}
