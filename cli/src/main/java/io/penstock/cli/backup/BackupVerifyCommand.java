package io.penstock.cli.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.error.PenstockException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description =
                "Checks that every window is whole and follows the one before, and decodes every row. Exits 1 if it finds damage.")
final class BackupVerifyCommand extends ChainCommand {
    @Option(
            names = "--expect-hash",
            paramLabel = "HASH",
            description = "Refuse a chain without this manifest: the newest hash from an earlier run, kept elsewhere.")
    private @Nullable String expectedHash;

    /**
     * The report that is printed. Its counts cover only what has passed the checks.
     *
     * @param hash of the newest window's manifest
     */
    public record Report(
            boolean ok,
            long manifests,
            long files,
            long rows,
            long changes,
            boolean signaturesChecked,
            @Nullable String hash,
            @Nullable RestorePoint newestRestorePoint,
            @Nullable String damage) {}

    @Override
    Outcome execute(Backup backup) {
        List<Manifest.Totals> passed = new ArrayList<>();
        AtomicLong files = new AtomicLong();
        AtomicReference<@Nullable ChainStretch> verified = new AtomicReference<>();
        PenstockException damage = damageFoundBy(() -> {
            Chain chain = Chain.of(backup);
            ChainStretch route = chain.verify(Guard.Depth.EVERY_VALUE, link -> {
                passed.add(link.manifest().totals());
                files.addAndGet(link.manifest().files().size());
            });
            Optional.ofNullable(expectedHash).ifPresent(chain::requireHolds);
            verified.set(route);
        });
        Optional<ChainStretch> route = Optional.ofNullable(verified.get());
        Report report = new Report(
                damage == null,
                passed.size(),
                files.get(),
                passed.stream().mapToLong(Manifest.Totals::rows).sum(),
                passed.stream().mapToLong(Manifest.Totals::changes).sum(),
                backup.checksSignatures(),
                route.map(whole -> whole.last().hashForChild()).orElse(null),
                route.map(ChainStretch::point).orElse(null),
                damage == null ? null : damage.sentence());
        if (damage != null) {
            return new Outcome(1, report, List.of(damage.sentence()));
        }
        boolean signed = route.orElseThrow().last().manifest().signedBy() != null;
        return new Outcome(
                0,
                report,
                List.of(
                        String.format(
                                Locale.ROOT,
                                "The backup is whole. Manifests: %,d. Files: %,d. Rows: %,d. Changes: %,d.",
                                report.manifests(),
                                report.files(),
                                report.rows(),
                                report.changes()),
                        report.signaturesChecked()
                                ? "Every manifest is signed by the key."
                                : signed
                                        ? "It is signed, but the signatures were not checked. To check them, give the file of the public key with --public-key."
                                        : "It is not signed.",
                        "Newest hash: " + report.hash(),
                        "Newest restore point: "
                                + Objects.toString(
                                        report.newestRestorePoint(),
                                        "none yet, since the scope is still catching up")));
    }
}
