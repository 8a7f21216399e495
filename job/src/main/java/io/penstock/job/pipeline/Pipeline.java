package io.penstock.job.pipeline;

import io.penstock.model.Endpoint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Map;

/**
 * A pipeline file, read but not yet checked against any server.
 *
 * @param unfitValues what to do with the values that the target cannot hold; a kind that is not here stops the job
 * @param flink Flink options, by key
 */
public record Pipeline(
        String name,
        Endpoint source,
        List<TableRequest> tables,
        Endpoint target,
        Map<Unfit, Unfit.Remedy> unfitValues,
        Map<String, String> flink) {}
