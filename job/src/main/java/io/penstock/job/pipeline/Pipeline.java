package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.model.Endpoint;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file, read but not yet checked against any server.
 *
 * @param unfitValues what to do with the values that the target cannot hold; a kind that is not here stops the job
 * @param flink Flink options, by key
 * @param copyRowsPerSecond zero for no limit
 * @param create what the target's created tables get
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
        Blueprint.Level create) {

    /** Short enough for the slot's name, which the server would cut at 63 bytes. */
    public static final int MAX_NAME_LENGTH = 54;

    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1," + MAX_NAME_LENGTH + "}");

    /** With the defaults for the rest. */
    public Pipeline(
            String name,
            Endpoint source,
            List<TableRequest> tables,
            @Nullable Endpoint target,
            Map<Unfit, Unfit.Remedy> unfitValues,
            Map<String, String> flink,
            @Nullable BackupBlock backup) {
        this(name, source, tables, target, unfitValues, flink, backup, 0, Blueprint.Level.INDEXES);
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

    /** For people: where the rows go. */
    public String destinations() {
        return Stream.concat(
                        Stream.ofNullable(target).map(Endpoint::toString),
                        Stream.ofNullable(backup).map(block -> "the backup in " + block.location()))
                .collect(joining(" and "));
    }
}
