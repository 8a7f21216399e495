package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.model.Endpoint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file, read but not yet checked against any server.
 *
 * @param unfitValues what to do with the values that the target cannot hold; a kind that is not here stops the job
 * @param flink Flink options, by key
 * @param copyRowsPerSecond zero for no limit
 */
public record Pipeline(
        String name,
        Endpoint source,
        List<TableRequest> tables,
        @Nullable Endpoint target,
        Map<Unfit, Unfit.Remedy> unfitValues,
        Map<String, String> flink,
        @Nullable BackupBlock backup,
        long copyRowsPerSecond) {

    /** With no limit on the copy. */
    public Pipeline(
            String name,
            Endpoint source,
            List<TableRequest> tables,
            @Nullable Endpoint target,
            Map<Unfit, Unfit.Remedy> unfitValues,
            Map<String, String> flink,
            @Nullable BackupBlock backup) {
        this(name, source, tables, target, unfitValues, flink, backup, 0);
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
