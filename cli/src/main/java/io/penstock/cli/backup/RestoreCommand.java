package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Label;
import io.penstock.backup.chain.Goal;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.BackupArguments;
import io.penstock.cli.common.Logging;
import io.penstock.cli.common.NameArguments;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.ReplaceArguments;
import io.penstock.cli.common.Signals;
import io.penstock.cli.common.TargetArgument;
import io.penstock.functions.ScopedStream;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.job.run.cluster.ClusterRestore;
import io.penstock.job.run.cluster.Submission;
import io.penstock.job.run.embedded.Restorer;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.WarmUp;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Restores a backup to Postgres or MySQL: to its newest restore point, unless told otherwise.")
public final class RestoreCommand implements Callable<Integer> {
    private static final String RESUMABLE =
            "If it is stopped, the same command without --replace goes on where it was.";

    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private final BackupArguments backup = new BackupArguments();

    @Mixin
    private final TargetArgument target = new TargetArgument();

    @Option(
            names = "--to-savepoint",
            paramLabel = "P",
            description = "Stop at the very commit of this savepoint, given by its path or its name.")
    private @Nullable String savepoint;

    @Option(names = "--to-window", paramLabel = "N", description = "Stop at the last restore point of this window.")
    private @Nullable Long window;

    @Option(
            names = "--to-time",
            paramLabel = "T",
            description = "Stop at the last restore point up to this time, such as 2026-03-01T14:30:00Z.")
    private @Nullable String time;

    @Option(names = "--follow", description = "Keep applying new windows. Run again, it goes on where it was.")
    private boolean follow;

    @Option(
            names = {"--tables", "--table"},
            paramLabel = "NAME",
            split = ",",
            description = "Restore only these.")
    private List<String> tables = new ArrayList<>();

    @Mixin
    private final NameArguments names = new NameArguments();

    @Mixin
    private final ReplaceArguments replace = new ReplaceArguments();

    @Option(
            names = "--on-drop",
            paramLabel = "WHAT",
            description =
                    "With --follow, for a table or a column that the backup no longer has: stop, drop or keep. Default: stop.")
    private String onDrop = OnDrop.STOP.label();

    @Option(
            names = "--unfit-values",
            paramLabel = "KIND=REMEDY",
            split = ",",
            description = "What to do with values that another engine cannot hold, as in invalid-date=set-null.")
    private List<String> unfitValues = new ArrayList<>();

    @Option(names = "--expect-hash", paramLabel = "HASH", description = "Refuse a chain without this manifest.")
    private @Nullable String expectedHash;

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description = "How many files are loaded at once. Default: 2, or the cluster's.")
    private @Nullable Integer parallelism;

    @Override
    public Integer call() throws IOException, InterruptedException {
        RestoreRequest request = request();
        try {
            return restore(request);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.TARGET_DIVERGED && e.code() != ErrorCode.POSITION_LOST) {
                throw e;
            }
            // The target's refusals are worded for a pipeline.
            String problem = String.valueOf(e.getMessage()).replace(PenstockException.START_OVER, "Restore afresh.");
            throw new PenstockException(e.code(), problem + " " + RestorePlan.adviceToStartOver(request), e);
        }
    }

    private int restore(RestoreRequest request) throws IOException, InterruptedException {
        if (parallelism != null && (parallelism < 1 || parallelism > ScopedStream.MAX_PARALLELISM)) {
            throw Arguments.wrong("Cannot use --parallelism %d. Give a number from 1 to %d."
                    .formatted(parallelism, ScopedStream.MAX_PARALLELISM));
        }
        ProgressDisplay display =
                new ProgressDisplay(requireNonNull(spec).commandLine().getOut(), ProgressDisplay.isTerminal()) {
                    @Override
                    public boolean tellsLag() {
                        return follow;
                    }
                };
        if (!Submission.isUnderWay()) {
            WarmUp.ofRpc();
        }
        display.say("Checking the backup in " + request.backup().location() + ".");
        RestorePlan plan = RestorePlan.of(request);
        display.say(
                plan.point() == null
                        ? "%s %s into %s"
                                .formatted(
                                        plan.resumed() ? "Going on following" : "Following",
                                        plan.scope().name(),
                                        request.target())
                        : "Restoring %s to %s, as of %s"
                                .formatted(plan.scope().name(), request.target(), plan.point()));
        plan.notes().forEach(note -> display.say("  " + note));
        display.expect(plan.rows());
        if (Submission.isUnderWay()
                ? ClusterRestore.run(
                        plan,
                        parallelism == null ? Map.of() : Map.of("parallelism.default", parallelism.toString()),
                        display)
                : run(plan, display)) {
            display.say("Restored to " + plan.point() + ".");
        } else if (follow) {
            display.say(RESUMABLE);
        } else {
            throw cutShort();
        }
        return 0;
    }

    private static PenstockException cutShort() {
        return new PenstockException(
                ErrorCode.TARGET_NOT_EMPTY,
                "Stopped before the restore point: the target has only a part of the backup. The same command then says how to restore afresh.");
    }

    /** The folder is kept, for its log, only after a failure that we cannot name. */
    private boolean run(RestorePlan plan, ProgressDisplay display) throws IOException, InterruptedException {
        StateDirectory state = new StateDirectory(Files.createTempDirectory("penstock-restore-"));
        Logging.toFile(state.log());
        Restorer restorer = new Restorer(plan, state, Objects.requireNonNullElse(parallelism, 2), display);
        Signals.onTermination(restorer::stop, () -> {
            FileUtils.deleteDirectoryQuietly(state.root().toFile());
            display.say(follow ? RESUMABLE : cutShort().sentence());
            return follow ? 0 : cutShort().code().exitCode();
        });
        boolean keepsLog = false;
        try {
            return restorer.run();
        } catch (PenstockException e) {
            keepsLog = e.code() == ErrorCode.INTERNAL;
            throw e;
        } finally {
            display.showLatest();
            display.endLine();
            if (keepsLog) {
                display.say("The state directory is " + state.root());
            } else {
                FileUtils.deleteDirectoryQuietly(state.root().toFile());
            }
        }
    }

    private RestoreRequest request() {
        if (Stream.of(window != null, time != null, savepoint != null, follow)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Arguments.wrong(
                    "Cannot use more than one of --to-window, --to-time, --to-savepoint and --follow. Keep one.");
        }
        BackupAccess access = backup.access(null);
        Goal goal = window != null
                ? Goal.window(window)
                : time != null ? Goal.time(Arguments.instant("--to-time", time)) : Goal.NEWEST;
        List<String> hashes = new ArrayList<>(Stream.ofNullable(expectedHash).toList());
        if (savepoint != null) {
            try (Backup opened = access.open()) {
                Label label = Label.require(opened, savepoint);
                goal = Goal.window(label.window());
                hashes.add(label.hash());
            }
        }
        return new RestoreRequest(
                access,
                target.endpoint(),
                remedies(),
                goal,
                tables,
                replace.consent(),
                follow,
                hashes,
                onDrop(),
                names.names());
    }

    /** A remedy alone is for every kind. */
    private Map<Unfit, Unfit.Remedy> remedies() {
        Map<Unfit, Unfit.Remedy> remedies = new HashMap<>();
        for (String choice : unfitValues) {
            Map<Unfit, Unfit.Remedy> chosen = new HashMap<>();
            for (Unfit kind : Unfit.values()) {
                kind.remedies().stream()
                        .filter(remedy ->
                                choice.equals(remedy.label()) || choice.equals(kind.label() + "=" + remedy.label()))
                        .forEach(remedy -> chosen.put(kind, remedy));
            }
            if (chosen.isEmpty()) {
                throw Arguments.wrong(
                        "Cannot read --unfit-values %s. Write set-null, or one of %s with a remedy, as in nul=strip."
                                .formatted(
                                        choice,
                                        Arrays.stream(Unfit.values())
                                                .map(Unfit::label)
                                                .collect(joining(", "))));
            }
            remedies.putAll(chosen);
        }
        return remedies;
    }

    private OnDrop onDrop() {
        return Arrays.stream(OnDrop.values())
                .filter(choice -> choice.label().equals(onDrop))
                .findFirst()
                .orElseThrow(
                        () -> Arguments.wrong("Cannot read --on-drop %s. Write stop, drop or keep.".formatted(onDrop)));
    }
}
