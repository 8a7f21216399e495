package io.penstock.flinkcdc;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The checks of a source's settings that both connectors share. */
final class SourceChecks {
    private static final Pattern ALTERS_EVENTS = Pattern.compile(
            "converters|skipped\\.operations|column\\.(mask|truncate)\\..*|(toasted|unavailable)\\.value\\.placeholder|message\\.key\\.columns");
    private static final Pattern MAY_SKIP_EVENTS = Pattern.compile(".*\\.(failure|schema)\\.handling\\.mode");

    private SourceChecks() {}

    /** The remedy is a call on the connector's builder. */
    static void require(boolean condition, String evidence, String remedy) {
        if (!condition) {
            throw refusal("%s. Build it with %s.".formatted(evidence, remedy));
        }
    }

    /** Every other mode lacks either the rows that were there before, or the changes that come after. */
    static void requireCopyThenLog(Enum<?> startupMode) {
        require(
                startupMode.name().equals("INITIAL"),
                "its start mode %s does not both copy the tables and follow their log".formatted(startupMode),
                "startupOptions(StartupOptions.initial())");
    }

    /**
     * With a backfill, the connector drops the changes that it thinks a chunk already has. It compares keys in Java for
     * that, and takes no account of a TRUNCATE. Without one the log is replayed whole, as after Penstock's own copy.
     */
    static void requireNoBackfill(boolean skipped) {
        require(skipped, "its backfill can drop changes that are made during the copy", "skipSnapshotBackfill(true)");
    }

    static void requireListed(Scope scope, Predicate<TableName> listed) {
        for (TablePlan table : scope.tables()) {
            require(listed.test(table.name()), "it does not read " + table.name(), "that table in tableList");
        }
    }

    static void requireProperties(Properties given, Map<String, String> required) {
        required.forEach((key, value) -> require(
                value.equalsIgnoreCase(String.valueOf(given.get(key))),
                "Debezium's %s is not %s".formatted(key, value),
                "debeziumProperties(scope.debeziumProperties())"));
        given.forEach((key, value) -> {
            if (ALTERS_EVENTS.matcher(key.toString()).matches()
                    || (MAY_SKIP_EVENTS.matcher(key.toString()).matches()
                            && !"fail".equalsIgnoreCase(value.toString()))) {
                throw refusal("Debezium's %s changes or drops events. Leave it out.".formatted(key));
            }
        });
    }

    /** A built source has no getter for most of what it was given. */
    static Object field(Object source, String name) {
        for (Class<?> type = source.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    try {
                        return field.get(source);
                    } catch (IllegalAccessException e) {
                        throw new IllegalStateException(e);
                    }
                }
            }
        }
        throw refusal("its settings cannot be read in this version. Use Flink CDC 3.6.");
    }

    private static PenstockException refusal(String evidenceAndRemedy) {
        return new PenstockException(ErrorCode.BAD_OPTION, "Cannot use the Flink CDC source: " + evidenceAndRemedy);
    }
}
