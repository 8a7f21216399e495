package io.penstock.cli.drill;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.JobArguments;
import io.penstock.cli.common.NameArguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.cli.common.Signals;
import io.penstock.cli.common.TargetArgument;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "drill",
        description =
                "Takes a savepoint, restores the backup to it in a scratch database, and compares. Exits 1 on damage or a difference.")
public final class DrillCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Mixin
    private final TargetArgument scratch = new TargetArgument();

    @Mixin
    private final NameArguments names = new NameArguments();

    @Mixin
    private final JobArguments job = new JobArguments();

    @Option(names = "--every", paramLabel = "TIME", description = "Repeat at this interval, such as 6h, until stopped.")
    private @Nullable String every;

    @Option(names = "--keep", paramLabel = "N", description = "How many savepoints of drills are kept. Default: 3.")
    private int keep = 3;

    @Option(names = "--json", description = "Print each report as a line of JSON.")
    private boolean json;

    @Override
    protected int execute(Pipeline file, StateDirectory state, PrintWriter out)
            throws IOException, InterruptedException {
        PipelineScope block = StoredNames.resolve(scope.one(file));
        Arguments.requireOwnProcess("drill");
        Duration interval = every == null ? null : Arguments.period("--every", every);
        if (block.backup() == null) {
            throw Arguments.wrong("Cannot drill: %s has no backup. Give it one, as in `backup: {path: backup}`."
                    .formatted(block.describe()));
        } else if (keep < 0) {
            throw Arguments.wrong("Cannot use --keep %d. Give 0 or more.".formatted(keep));
        }
        Drill drill = new Drill(block, scratch.endpoint(), names.names(), keep);
        if (interval == null) {
            return report(drill.run(job.savepoints(file, block, state)), out);
        }
        CountDownLatch stopped = new CountDownLatch(1);
        AtomicInteger exitCode = new AtomicInteger();
        Signals.onTermination(stopped::countDown, exitCode::get);
        Instant next;
        do {
            next = Instant.now().plus(interval);
            exitCode.set(runOneOfMany(drill, () -> job.savepoints(file, block, state), out));
        } while (!stopped.await(Duration.between(Instant.now(), next).toMillis(), TimeUnit.MILLISECONDS));
        return exitCode.get();
    }

    /** A job or a server that is away fails this drill, and not the next. A wrong command would fail them all. */
    private int runOneOfMany(Drill drill, Supplier<Savepoints> savepoints, PrintWriter out)
            throws IOException, InterruptedException {
        try {
            return report(drill.run(savepoints.get()), out);
        } catch (PenstockException e) {
            if (e.code().exitCode() == ErrorCode.BAD_COMMAND.exitCode()) {
                throw e;
            }
            out.println(
                    json
                            ? new ObjectMapper().writeValueAsString(Map.of("ok", false, "problem", e.sentence()))
                            : e.sentence());
            return e.code().exitCode();
        }
    }

    private int report(Drill.Report report, PrintWriter out) throws IOException {
        if (json) {
            out.println(new ObjectMapper().writeValueAsString(report));
        } else {
            out.println("Drill at %s, with the savepoint %s".formatted(report.startedAt(), report.savepoint()));
            if (report.restoreMillis() != null) {
                out.printf(
                        Locale.ROOT,
                        "  Restored window %d in %.1f s%n",
                        report.window(),
                        report.restoreMillis() / 1000.0);
            }
            report.comparisons().forEach(found -> {
                out.printf(
                        Locale.ROOT,
                        "  %s: %s compared, %s%s%n",
                        found.what(),
                        Counts.of(found.rows(), "row"),
                        Counts.of(found.differences(), "difference"),
                        found.skipped() == 0 ? "" : String.format(Locale.ROOT, "; %,d changed since", found.skipped()));
                found.examples().forEach(example -> out.println("    " + example));
            });
            out.println(report.problem() == null ? "The drill passed." : report.problem());
        }
        return report.ok() ? 0 : 1;
    }
}
