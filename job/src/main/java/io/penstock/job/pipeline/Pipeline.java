package io.penstock.job.pipeline;

import io.penstock.model.Endpoint;
import io.penstock.model.table.TableRequest;
import java.util.List;
import java.util.Map;

/**
 * A pipeline file, read but not yet checked against any server.
 *
 * @param flink Flink options, by key
 */
public record Pipeline(
        String name, Endpoint source, List<TableRequest> tables, Endpoint target, Map<String, String> flink) {}
