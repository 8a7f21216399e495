package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.backup.BackupAccess;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.BackupArguments;
import io.penstock.cli.common.Logging;
import io.penstock.cli.common.NameArguments;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.ReplaceArguments;
import io.penstock.cli.common.Screen;
import io.penstock.cli.common.Signals;
import io.penstock.cli.common.TargetArgument;
import io.penstock.cli.common.TemporaryFolder;
import io.penstock.cli.cutover.Counters;
import io.penstock.functions.ScopedStream;
import io.penstock.job.guard.Consent;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.job.run.cluster.ClusterRestore;
import io.penstock.job.run.cluster.Submission;
import io.penstock.job.run.embedded.Restorer;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.WarmUp;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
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
    private static final String DOWNLOADS = "downloads";
    /** Matches a sentence that advises a pipeline's command. */
    private static final Pattern PIPELINES_REMEDY =
            Pattern.compile("(?<=\\.) (?:(?!\\. )[^`])*`penstock run FILE[^`]*`[^.]*\\.");

    private static final String RESUMABLE =
            "If it is stopped, the same command without --replace goes on where it was.";

    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private final BackupArguments backup = new BackupArguments();

    @Mixin
    private final TargetArgument target = new TargetArgument();

    @Mixin
    private final PointArguments point = new PointArguments();

    @Option(
            names = "--create",
            paramLabel = "WHAT",
            description = "What created tables get of the source's structure: keys, indexes or full. Default: keys.")
    private String create = Blueprint.Level.KEYS.label();

    @Mixin
    private final MissingRowsArguments missing = new MissingRowsArguments();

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

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description = "How many files are loaded at once. Default: 2, or the cluster's.")
    private @Nullable Integer parallelism;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TemporaryFolder scratch = new TemporaryFolder("penstock-restore-")) {
            RestoreRequest request = request(scratch.path());
            if (missing.isChosen()) {
                missing.run(
                        request,
                        replace.isForced(),
                        scratch.path(),
                        requireNonNull(spec).commandLine().getOut());
            } else {
                restoreOrAdvise(request, scratch);
            }
        }
        return 0;
    }

    private void restoreOrAdvise(RestoreRequest request, TemporaryFolder scratch) throws InterruptedException {
        try {
            restore(request, scratch);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.TARGET_DIVERGED && e.code() != ErrorCode.POSITION_LOST) {
                throw e;
            }
            // The target's refusals are worded for a pipeline.
            throw e.without(PIPELINES_REMEDY).withRemedy(RestorePlan.adviceToStartOver(request));
        }
    }

    private void restore(RestoreRequest request, TemporaryFolder scratch) throws InterruptedException {
        if (parallelism != null && (parallelism < 1 || parallelism > ScopedStream.MAX_PARALLELISM)) {
            throw Arguments.wrong("Cannot use --parallelism %d. Give a number from 1 to %d."
                    .formatted(parallelism, ScopedStream.MAX_PARALLELISM));
        }
        ProgressDisplay display =
                new ProgressDisplay(
                        new Screen(requireNonNull(spec).commandLine().getOut(), Screen.hasTerminal())) {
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
        display.expect(plan.rows(), 0);
        Optional<BuildStatus> built = Submission.isUnderWay()
                ? ClusterRestore.run(
                        plan,
                        parallelism == null ? Map.of() : Map.of("parallelism.default", parallelism.toString()),
                        display)
                : run(plan, scratch, display);
        if (built.isPresent()) {
            tellOfStructure(plan, built.get(), display);
            display.say("Restored to " + plan.point() + ".");
        } else if (follow) {
            display.say(RESUMABLE);
        } else {
            throw cutShort();
        }
    }

    private static void tellOfStructure(RestorePlan plan, BuildStatus built, ProgressDisplay display) {
        built.notes().stream().filter(note -> !plan.notes().contains(note)).forEach(note -> display.say("  " + note));
        built.pending().forEach(pending -> display.say("  " + BuildStatus.abandoned(pending)));
        if (plan.request().create() == Blueprint.Level.FULL) {
            Counters.setAfterRestore(plan.target(), plan.scope().wanted()).ifPresent(display::say);
        }
    }

    private static PenstockException cutShort() {
        return new PenstockException(
                ErrorCode.TARGET_NOT_EMPTY,
                "Stopped before the restore point: the target has only a part of the backup. Run the same command again, and it says how to restore from the beginning.");
    }

    /** The folder is kept, for its log, only after a failure that we cannot name. */
    private Optional<BuildStatus> run(RestorePlan plan, TemporaryFolder scratch, ProgressDisplay display)
            throws InterruptedException {
        StateDirectory state = new StateDirectory(scratch.path());
        Logging.toFile(state.log());
        Restorer restorer = new Restorer(plan, state, Objects.requireNonNullElse(parallelism, 2), display);
        Signals.onTermination(restorer::stop, () -> {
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
            display.end("in all");
            if (keepsLog) {
                scratch.keep();
                FileUtils.deleteDirectoryQuietly(
                        scratch.path().resolve(DOWNLOADS).toFile());
                display.say("The state directory is " + state.root());
            }
        }
    }

    /** A follower would fill the disk with its downloads, and a cluster's machines could not see them. */
    private RestoreRequest request(Path scratch) {
        Blueprint.Level level = level();
        requireCompatible(level);
        BackupAccess access = follow || (Submission.isUnderWay() && !missing.isChosen())
                ? backup.access(null)
                : backup.access(null).downloadingTo(scratch.resolve(DOWNLOADS));
        PointArguments.Point wanted = point.in(access);
        return new RestoreRequest(
                access,
                target.endpoint(),
                remedies(),
                wanted.goal(),
                tables,
                missing.isChosen() ? Consent.NONE : replace.consent(),
                follow,
                wanted.hashes(),
                onDrop(),
                names.names(),
                level);
    }

    private void requireCompatible(Blueprint.Level level) {
        if (follow && point.isGiven()) {
            throw Arguments.wrong(
                    "Cannot use more than one of --to-window, --to-time, --to-savepoint, --before-commit and --follow. Keep one.");
        } else if (missing.isChosen() && (follow || replace.replaces() || level != Blueprint.Level.KEYS)) {
            throw Arguments.wrong(
                    "Cannot use --missing-only with --follow, --replace or --create: it only inserts rows, once. Leave those out.");
        } else if (follow && level != Blueprint.Level.KEYS) {
            throw Arguments.wrong(
                    "Cannot use --create with --follow: a follower's tables have their keys alone. Leave one of the two out.");
        }
    }

    private Blueprint.Level level() {
        return Arrays.stream(Blueprint.Level.values())
                .filter(choice -> choice.label().equals(create))
                .findFirst()
                .orElseThrow(() ->
                        Arguments.wrong("Cannot read --create %s. Write keys, indexes or full.".formatted(create)));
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
