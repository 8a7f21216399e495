package io.penstock.connector.sql;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.EncryptionKey;
import io.penstock.backup.KeyReference;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.store.StoreLocation;
import io.penstock.connector.stream.BackupTable;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.BackupBlock;
import io.penstock.job.pipeline.Instants;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** {@code 'connector' = 'penstock-backup'}: one table of a backup, at a restore point or followed for ever. */
public final class BackupTableFactory extends ReadOnlyTableFactory {
    private static final ConfigOption<String> PATH = Options.text("path");
    private static final ConfigOption<String> PUBLIC_KEY = Options.text("public-key");
    private static final ConfigOption<String> ENCRYPTION_KEY = Options.text("encryption-key-file");
    private static final ConfigOption<String> TO_TIME = Options.text("to-time");
    private static final ConfigOption<Long> TO_WINDOW =
            ConfigOptions.key("to-window").longType().noDefaultValue();
    private static final ConfigOption<Boolean> FOLLOW =
            ConfigOptions.key("follow").booleanType().defaultValue(false);

    @Override
    public String factoryIdentifier() {
        return "penstock-backup";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH, Options.TABLE);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(PUBLIC_KEY, ENCRYPTION_KEY, TO_TIME, TO_WINDOW, FOLLOW);
    }

    @Override
    DynamicTableSource createSource(Context context, ReadableConfig options) {
        Declaration declared = Declaration.of(context);
        Goal goal = goalOf(options);
        BackupTable stored = BackupTable.find(accessOf(options), options.get(Options.TABLE));
        boolean follow = options.get(FOLLOW);
        if (follow || !declared.key().isEmpty()) {
            declared.requireKeyOf(stored.plan());
        }
        return new ChangelogTableSource(
                stored.plan(),
                declared.fieldsOf(stored.plan()),
                follow,
                (environment, projected, naming) -> follow
                        ? stored.follow(environment, projected, naming)
                        : stored.readAt(goal, environment, projected, naming));
    }

    private static Goal goalOf(ReadableConfig options) {
        String time = options.get(TO_TIME);
        Long window = options.get(TO_WINDOW);
        if (Stream.of(time != null, window != null, options.get(FOLLOW))
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Options.invalid(
                    "Cannot read the backup with more than one of to-time, to-window and follow. Keep one.");
        }
        return window != null
                ? Goal.window(window)
                : time != null
                        ? Goal.time(Instants.parse(time)
                                .orElseThrow(() -> Options.invalid(
                                        "Cannot read the to-time %s. %s".formatted(time, Instants.ADVICE))))
                        : Goal.NEWEST;
    }

    private static BackupAccess accessOf(ReadableConfig options) {
        try {
            return Engines.backup(
                            StoreLocation.parse(options.get(PATH), Path.of("").toAbsolutePath()),
                            null,
                            options.getOptional(PUBLIC_KEY)
                                    .map(Path::of)
                                    .map(KeyReference::file)
                                    .orElse(null))
                    .encryptedBy(options.getOptional(ENCRYPTION_KEY)
                            .map(Path::of)
                            .map(EncryptionKey::inFile)
                            .orElse(null));
        } catch (IllegalArgumentException e) {
            throw Options.invalid("Cannot use the backup's path: " + BackupBlock.sentence(e));
        }
    }
}
