package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.EncryptionKey;
import io.penstock.backup.KeyReference;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.BackupBlock;
import io.penstock.model.access.Password;
import io.penstock.model.error.Shell;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** How every command that reads a backup is told of it. */
public final class BackupArguments {
    private static final String PUBLIC_KEY_VARIABLE = "PENSTOCK_PUBLIC_KEY";

    private static final String ENCRYPTION_KEY_VARIABLE = "PENSTOCK_ENCRYPTION_KEY";

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "PATH", description = "The backup: a directory, or s3://bucket/prefix.")
    private @Nullable String path;

    @Option(
            names = "--public-key",
            paramLabel = "FILE",
            description = "Refuse every manifest that this Ed25519 key has not signed. Default: the key in "
                    + PUBLIC_KEY_VARIABLE + ".")
    private @Nullable Path publicKey;

    @Option(
            names = "--encryption-key",
            paramLabel = "FILE",
            description = "The file with the key of an encrypted backup. Default: the key in " + ENCRYPTION_KEY_VARIABLE
                    + ".")
    private @Nullable Path encryptionKey;

    public BackupAccess access(@Nullable KeyReference signingKey) {
        Remedies.of(requireNonNull(command)).backupIs(asTyped());
        try {
            return Engines.backup(
                            StoreLocation.parse(
                                    requireNonNull(path), Path.of("").toAbsolutePath()),
                            signingKey,
                            key(publicKey, PUBLIC_KEY_VARIABLE))
                    .encryptedBy(encryptionKey());
        } catch (IllegalArgumentException e) {
            throw Arguments.wrong("Cannot use the backup's path: " + BackupBlock.sentence(e));
        }
    }

    /** Returns the path and the keys' files, for a command that is printed. */
    private String asTyped() {
        return Shell.word(requireNonNull(path))
                + (publicKey == null ? "" : " --public-key " + Shell.word(publicKey.toString()))
                + (encryptionKey == null ? "" : " --encryption-key " + Shell.word(encryptionKey.toString()));
    }

    private @Nullable EncryptionKey encryptionKey() {
        if (encryptionKey != null) {
            return EncryptionKey.inFile(encryptionKey);
        }
        return System.getenv(ENCRYPTION_KEY_VARIABLE) == null
                ? null
                : new EncryptionKey(new Password(Password.Origin.ENVIRONMENT, ENCRYPTION_KEY_VARIABLE));
    }

    public static @Nullable KeyReference key(@Nullable Path file, String variable) {
        return file != null
                ? KeyReference.file(file)
                : System.getenv(variable) != null ? KeyReference.variable(variable) : null;
    }
}
