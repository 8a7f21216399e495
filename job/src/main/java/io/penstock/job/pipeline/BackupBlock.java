package io.penstock.job.pipeline;

import io.penstock.backup.EncryptionKey;
import io.penstock.backup.KeyReference;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.sinks.backup.admin.Rollover;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** What a pipeline file has under {@code backup}. */
public record BackupBlock(
        StoreLocation location,
        Rollover rollover,
        @Nullable Duration keep,
        @Nullable KeyReference signingKey,
        @Nullable EncryptionKey encryptionKey) {
    private static final String ENCRYPTION_KEY = "encryption-key";

    /** Returns the words by which a command that is printed names this backup. A key that is in no file must come from the environment. */
    public String asArguments() {
        return Shell.word(location.url())
                + (encryptionKey != null && encryptionKey.source().origin() == Password.Origin.FILE
                        ? " --encryption-key "
                                + Shell.word(encryptionKey.source().reference())
                        : "");
    }

    /** Relative paths start at the folder. */
    static BackupBlock read(Entry block, Path folder) {
        Map<String, Entry> keys = block.entries(List.of(
                "path",
                "rollover",
                "keep",
                "signing-key",
                "signing-key-file",
                ENCRYPTION_KEY,
                ENCRYPTION_KEY + "-file",
                ENCRYPTION_KEY + "-command"));
        Entry path = block.required("path");
        Entry rollover = keys.get("rollover");
        StoreLocation location;
        try {
            location = StoreLocation.parse(PipelineFile.expand(path), folder);
        } catch (IllegalArgumentException e) {
            throw path.error(sentence(e));
        }
        return new BackupBlock(
                location,
                rollover == null || rollover.isEmpty() ? Rollover.DEFAULT : rollover(rollover),
                keep(keys.get("keep")),
                signingKey(keys, folder),
                encryptionKey(keys, folder));
    }

    /** Returns a sentence that says why a path was refused. */
    public static String sentence(IllegalArgumentException reason) {
        return String.valueOf(reason.getMessage()).replaceFirst("\\.?\\z", ".");
    }

    private static Rollover rollover(Entry block) {
        Map<String, Entry> bounds = block.entries(List.of("max-changes", "max-events", "max-bytes", "max-age"));
        ToLongFunction<String> count = text -> Long.parseLong(text.replace("_", ""));
        return new Rollover(
                bound(bounds.get("max-changes"), Rollover.DEFAULT.maxChanges(), count, "100000"),
                bound(bounds.get("max-events"), Rollover.DEFAULT.maxEvents(), count, "100000"),
                bound(bounds.get("max-bytes"), Rollover.DEFAULT.maxBytes(), MemorySize::parseBytes, "64mb"),
                Duration.ofMillis(bound(
                        bounds.get("max-age"), Rollover.DEFAULT.maxAge().toMillis(), BackupBlock::millis, "5min")));
    }

    /** A number without a unit is refused, since Flink would take it for milliseconds. */
    private static long millis(String text) {
        return text.matches("\\d+") ? 0 : TimeUtils.parseDuration(text).toMillis();
    }

    /** Whoever writes 6m for six months must not lose all but six minutes. */
    public static boolean mayMeanMonths(String time) {
        return time.matches("(?i)\\s*\\d+\\s*m\\s*");
    }

    private static @Nullable Duration keep(@Nullable Entry entry) {
        if (entry != null && mayMeanMonths(entry.text())) {
            throw entry.error(
                    "keep could mean months or minutes here. Write days, as in 180d, or minutes, as in 30min.");
        }
        return entry == null ? null : Duration.ofMillis(bound(entry, 0, BackupBlock::millis, "30d"));
    }

    static long bound(@Nullable Entry entry, long usual, ToLongFunction<String> parser, String example) {
        if (entry == null) {
            return usual;
        }
        PenstockException wrong =
                entry.error("%s must be above zero, and written like %s.".formatted(entry.key(), example));
        try {
            long value = parser.applyAsLong(entry.text());
            if (value <= 0) {
                throw wrong;
            }
            return value;
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw wrong;
        }
    }

    /** The option of the same name takes a file, and a path that was taken for the key would be no secret. */
    private static @Nullable EncryptionKey encryptionKey(Map<String, Entry> keys, Path folder) {
        Entry text = keys.get(ENCRYPTION_KEY);
        if (text != null
                && (text.text().matches("(?i).*\\.(key|pem|txt)")
                        || folder.resolve(text.text().replace('\0', ' '))
                                .toFile()
                                .isFile())) {
            throw text.error(
                    "encryption-key takes the key itself, or a variable. For a file, use encryption-key-file.");
        }
        return SecretKeys.read(keys, ENCRYPTION_KEY, "BACKUP_KEY", folder)
                .map(EncryptionKey::new)
                .orElse(null);
    }

    private static @Nullable KeyReference signingKey(Map<String, Entry> keys, Path folder) {
        Entry file = keys.get("signing-key-file");
        Entry variable = keys.get("signing-key");
        if (variable == null) {
            return file == null ? null : KeyReference.file(folder.resolve(file.text()));
        } else if (file != null) {
            throw file.error("the backup has a signing key already. Give only one.");
        }
        Matcher name = Password.VARIABLE.matcher(variable.text());
        if (!name.matches()) {
            throw variable.error(
                    "signing-key takes an environment variable, as in ${BACKUP_KEY}. For a file, use signing-key-file.");
        }
        return KeyReference.variable(name.group(1));
    }
}
