package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.model.Endpoint;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file, read but not yet checked against any server. Each of a file's {@code scopes} is a pipeline too, with the
 * file's source and the name {@code file.scope}.
 *
 * @param unfitValues what to do with the values that the target cannot hold; a kind that is not here stops the job
 * @param flink Flink options, by key
 * @param copyRowsPerSecond zero for no limit
 * @param create what the target's created tables get
 * @param followsDdl false stops the job where DDL would have a table copied again
 * @param scopes if there are any, it has no tables, target or backup of its own
 */
public record Pipeline(
        String name,
        Endpoint source,
        List<TableRequest> tables,
        @Nullable Endpoint target,
        Map<Unfit, Unfit.Remedy> unfitValues,
        Map<String, String> flink,
        @Nullable BackupBlock backup,
        long copyRowsPerSecond,
        Blueprint.Level create,
        boolean followsDdl,
        OnDrop onDrop,
        List<Pipeline> scopes) {
    /** Short enough for the slot's name, which the server would cut at 63 bytes. */
    public static final int MAX_NAME_LENGTH = 54;

    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1," + MAX_NAME_LENGTH + "}");

    static final char BEFORE_SCOPE = '.';

    /** With the defaults for the rest. */
    public Pipeline(
            String name,
            Endpoint source,
            List<TableRequest> tables,
            @Nullable Endpoint target,
            Map<Unfit, Unfit.Remedy> unfitValues,
            Map<String, String> flink,
            @Nullable BackupBlock backup) {
        this(
                name,
                source,
                tables,
                target,
                unfitValues,
                flink,
                backup,
                0,
                Blueprint.Level.INDEXES,
                true,
                OnDrop.STOP,
                List.of());
    }

    /** Without a backup. */
    public Pipeline(
            String name,
            Endpoint source,
            List<TableRequest> tables,
            Endpoint target,
            Map<Unfit, Unfit.Remedy> unfitValues,
            Map<String, String> flink) {
        this(name, source, tables, target, unfitValues, flink, null);
    }

    /** Its scopes, or itself. */
    public List<Pipeline> each() {
        return scopes.isEmpty() ? List.of(this) : scopes;
    }

    /** Whether it has {@code scopes}, or is one of them. */
    public boolean sharesLog() {
        return !scopes.isEmpty() || !name.equals(fileName());
    }

    /** Names the job, and whatever is kept at the source. */
    public String fileName() {
        return fileNameOf(name);
    }

    public static String fileNameOf(String name) {
        int end = name.indexOf(BEFORE_SCOPE);
        return end < 0 ? name : name.substring(0, end);
    }

    /** As it stands under {@code scopes}. */
    public String scopeName() {
        return name.substring(name.indexOf(BEFORE_SCOPE) + 1);
    }

    /** For people: where the rows go. */
    public String destinations() {
        if (!scopes.isEmpty()) {
            return scopes.size() == 1 ? scopes.get(0).destinations() : scopes.size() + " scopes";
        }
        return Stream.concat(
                        Stream.ofNullable(target).map(Endpoint::toString),
                        Stream.ofNullable(backup).map(block -> "the backup in " + block.location()))
                .collect(joining(" and "));
    }
}
