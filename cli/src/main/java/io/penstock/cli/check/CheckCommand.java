package io.penstock.cli.check;

import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.StartArguments;
import io.penstock.cli.cutover.Counters;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.position.Capabilities;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Tests settings, grants, tables and filters, and prints the plan. Changes nothing.")
public final class CheckCommand extends PipelineCommand {
    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    @Mixin
    private final StartArguments start = new StartArguments();

    public record Report(
            String name,
            boolean ok,
            Capabilities capabilities,
            List<Table> tables,
            List<String> newTables,
            List<String> plan,
            List<Problem> problems) {}

    /**
     * A table of the plan.
     *
     * @param judge who decides on changed rows: penstock, source, or null without a filter or if it is copy-only
     * @param scope null in a file without scopes
     */
    public record Table(
            String name,
            List<String> key,
            List<String> columns,
            @Nullable String where,
            @Nullable String judge,
            long estimatedRows,
            boolean copyOnly,
            @Nullable String scope) {}

    public record Problem(
            ErrorCode code, String message, @Nullable String fix) {}

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws IOException {

        Preflight preflight = Preflight.of(
                pipeline,
                !start.intent().replace()
                        ? Preflight.State.UNKNOWN
                        : state.newestSnapshot().isPresent() ? Preflight.State.PRESENT : Preflight.State.ABSENT,
                start.intent(),
                state.scopes().known());
        // A run would go ahead without a target that is away, but nothing there has been checked.
        for (Preflight.Part part : preflight.parts()) {
            PenstockException absence = part.absence();
            if (absence != null && absence.code() != ErrorCode.CUT_OVER) {
                preflight.findings().problem(part.block().blame(absence));
            }
        }
        preflight.absences().forEach(preflight.findings()::note);
        List<PenstockException> problems = preflight.findings().problems();
        for (Preflight.Part part : preflight.parts()) {
            if (problems.isEmpty() && part.block().target() != null && part.absence() == null) {
                Counters.missingGrants(part.block(), part.scope().wanted())
                        .forEach(grant -> preflight.findings().note("For a cutover, run " + grant));
            }
        }
        Protections.of(pipeline).forEach(preflight.findings()::note);
        Report report = new Report(
                pipeline.name(),
                problems.isEmpty(),
                pipeline.sourceEngine().capabilities(),
                preflight.parts().stream()
                        .flatMap(part -> part.scope().wanted().tables().stream().map(table -> describe(table, part)))
                        .toList(),
                preflight.parts().stream()
                        .flatMap(part -> part.leftOut().stream())
                        .map(TableName::toString)
                        .distinct()
                        .toList(),
                preflight.findings().notes(),
                problems.stream()
                        .map(problem ->
                                new Problem(problem.code(), String.valueOf(problem.getMessage()), problem.fix()))
                        .toList());
        if (json) {
            printJson(report, out);
        } else {
            out.printf("%s: %s to %s%n", pipeline.name(), pipeline.source(), pipeline.destinations());
            print(report, out);
            problems.forEach(problem -> out.println(problem.sentence()));
        }
        return problems.isEmpty() ? 0 : problems.get(problems.size() - 1).code().exitCode();
    }

    private static Table describe(TablePlan table, Preflight.Part part) {
        Filter filter = table.filter();
        return new Table(
                table.name().toString(),
                table.output().keyColumns().stream().map(Column::name).toList(),
                table.output().columnNames(),
                filter == null ? null : filter.sql(),
                filter == null || table.copyOnly() ? null : filter.condition().needsSource() ? "source" : "penstock",
                part.estimatedRows().getOrDefault(table.name(), 0L),
                table.copyOnly(),
                part.block().label());
    }

    private static void print(Report report, PrintWriter out) {
        for (Table table : report.tables()) {
            out.printf(
                    Locale.ROOT,
                    "  %s: %s, %d columns, about %,d rows%n",
                    table.scope() == null ? table.name() : table.scope() + ": " + table.name(),
                    table.copyOnly()
                            ? "copied once and not kept current"
                            : "key (" + String.join(", ", table.key()) + ")",
                    table.columns().size(),
                    table.estimatedRows());
            if (table.where() != null) {
                String judge = "penstock".equals(table.judge()) ? "Penstock" : "the source";
                out.printf("    where %s (judged by %s)%n", table.where().replaceAll("\\s*\\R\\s*", " "), judge);
            }
        }
        report.plan().forEach(step -> out.println("  " + step));
        int count = report.problems().size();
        out.println(count == 0 ? "No problems found." : count == 1 ? "1 problem:" : count + " problems:");
    }
}
