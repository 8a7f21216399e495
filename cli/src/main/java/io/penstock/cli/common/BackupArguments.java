package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.KeyReference;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.BackupBlock;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** How every command that reads a backup is told of it. */
public final class BackupArguments {
    private static final String PUBLIC_KEY_VARIABLE = "PENSTOCK_PUBLIC_KEY";

    @Parameters(paramLabel = "PATH", description = "The backup: a directory, or s3://bucket/prefix.")
    private @Nullable String path;

    @Option(
            names = "--public-key",
            paramLabel = "FILE",
            description = "Refuse every manifest that this Ed25519 key has not signed. Default: the key in "
                    + PUBLIC_KEY_VARIABLE + ".")
    private @Nullable Path publicKey;

    public BackupAccess access(@Nullable KeyReference signingKey) {
        try {
            return Engines.backup(
                    StoreLocation.parse(requireNonNull(path), Path.of("").toAbsolutePath()),
                    signingKey,
                    key(publicKey, PUBLIC_KEY_VARIABLE));
        } catch (IllegalArgumentException e) {
            throw Arguments.wrong("Cannot use the backup's path: " + BackupBlock.sentence(e));
        }
    }

    public static @Nullable KeyReference key(@Nullable Path file, String variable) {
        return file != null
                ? KeyReference.file(file)
                : System.getenv(variable) != null ? KeyReference.variable(variable) : null;
    }
}
