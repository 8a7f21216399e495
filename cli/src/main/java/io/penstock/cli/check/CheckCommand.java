package io.penstock.cli.check;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.StartArguments;
import io.penstock.cli.cutover.Counters;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Capabilities;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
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

    @Option(
            names = "--count",
            description =
                    "Count exactly the rows that each table would get, and the references that would dangle. This reads them all.")
    private boolean count;

    @Option(names = "--all", description = "Print each table and each problem by itself, also where there are many.")
    private boolean all;

    @Option(names = "--graph", description = "Print only the tables and their links, as a Mermaid diagram.")
    private boolean graph;

    @Mixin
    private final StartArguments start = new StartArguments();

    public record Report(
            String name,
            boolean ok,
            Capabilities capabilities,
            List<Table> tables,
            List<String> newTables,
            List<Dangling> dangling,
            List<String> plan,
            List<Problem> problems) {}

    /**
     * A table of the plan.
     *
     * @param masks by column, also those that come from a joined column or an expression
     * @param judge who decides on changed rows: penstock, source, or null without a filter or if it is copy-only
     * @param estimatedRows null for a linked table, and for one that the source has never analysed
     * @param rows null unless they were counted
     * @param scope null in a file without scopes
     */
    public record Table(
            String name,
            List<String> key,
            List<String> columns,
            Map<String, String> masks,
            @Nullable String where,
            @Nullable String judge,
            @Nullable String also,
            List<TableLink> links,
            @Nullable Long estimatedRows,
            @Nullable Long rows,
            boolean copyOnly,
            @Nullable String scope) {}

    /**
     * A link that brings a table's rows.
     *
     * @param kind follows or referenced-by
     * @param table the other one
     */
    public record TableLink(
            String kind, String table, List<String> columns, List<String> otherColumns, boolean trusted) {}

    /**
     * A foreign key that can lead to a row which its scope lacks.
     *
     * @param rows how many do so now; null unless they were counted
     */
    public record Dangling(
            String table,
            String foreignKey,
            List<String> columns,
            String parent,
            @Nullable Long rows,
            String remedy,
            @Nullable String scope) {}

    public record Problem(
            ErrorCode code, String message, @Nullable String fix) {}

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws IOException {

        if (graph && (json || count)) {
            throw Arguments.wrong(
                    "Cannot use --graph with --json or --count, since it prints only the diagram. Leave one out.");
        } else if (graph) {
            out.print(diagramOf(pipeline));
            out.flush();
            return 0;
        }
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
        Review review = Review.of(pipeline, preflight, count);
        List<PenstockException> problems = preflight.findings().problems();
        for (Preflight.Part part : preflight.parts()) {
            if (problems.isEmpty()
                    && part.block().target() != null
                    && !part.block().hasStream()
                    && part.absence() == null) {
                Counters.missingGrants(part.block(), part.scope().wanted())
                        .forEach(grant -> preflight.findings().note("For a cutover, run " + grant));
            }
        }
        Protections.of(pipeline).forEach(preflight.findings()::note);
        Report report = new Report(
                pipeline.name(),
                problems.isEmpty(),
                pipeline.sourceEngine().capabilities(),
                review.tables(),
                preflight.parts().stream()
                        .flatMap(part -> part.leftOut().stream())
                        .map(TableName::toString)
                        .distinct()
                        .toList(),
                review.dangling(),
                preflight.findings().notes(),
                problems.stream()
                        .map(problem ->
                                new Problem(problem.code(), String.valueOf(problem.getMessage()), problem.fix()))
                        .toList());
        if (json) {
            printJson(report);
        } else {
            out.printf("%s: %s to %s%n", pipeline.name(), pipeline.source(), pipeline.destinations());
            new CheckText(report, all, out).print();
        }
        return problems.isEmpty() ? 0 : problems.get(problems.size() - 1).code().exitCode();
    }

    /** The diagram needs only the tables, so neither a destination nor the server's settings can stand in its way. */
    private static String diagramOf(Pipeline pipeline) {
        Diagram diagram = new Diagram();
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            for (PipelineScope block : pipeline.scopes()) {
                Findings findings = new Findings();
                TableSelection.Plan plan = TableSelection.plan(block.name(), block.tables(), source, null, findings);
                if (!plan.complete()) {
                    throw block.blame(findings.problems().get(0));
                }
                diagram.add(block.label(), plan.scope());
            }
        }
        return diagram.text();
    }
}
