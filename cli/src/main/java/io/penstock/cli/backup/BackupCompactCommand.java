package io.penstock.cli.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.KeyReference;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.write.Compaction;
import io.penstock.cli.common.BackupArguments;
import io.penstock.model.error.Counts;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "compact",
        description =
                "Writes a new full copy as of the newest window, from the chain alone. Safe beside a running job.")
final class BackupCompactCommand extends ChainCommand {
    private static final String SIGNING_KEY_VARIABLE = "PENSTOCK_SIGNING_KEY";

    @Option(
            names = "--signing-key",
            paramLabel = "FILE",
            description = "The key of a signed backup. Default: the key in " + SIGNING_KEY_VARIABLE + ".")
    private @Nullable Path signingKey;

    public record Report(long window, long rows, boolean written) {}

    @Override
    @Nullable
    KeyReference signingKey() {
        return BackupArguments.key(signingKey, SIGNING_KEY_VARIABLE);
    }

    @Override
    Outcome execute(Backup backup) {
        ChainStretch route = Chain.of(backup).toTip();
        Link full = Compaction.of(backup, route, Path.of(System.getProperty("java.io.tmpdir")));
        Report report = new Report(full.window(), full.manifest().totals().rows(), !full.equals(route.base()));
        return new Outcome(
                0,
                report,
                List.of(String.format(
                        Locale.ROOT,
                        report.written()
                                ? "Wrote a full copy of %s as of window %d."
                                : "There is a full copy of %s as of window %d already.",
                        Counts.of(report.rows(), "row"),
                        report.window())));
    }
}
