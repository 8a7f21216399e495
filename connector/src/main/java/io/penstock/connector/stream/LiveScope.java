package io.penstock.connector.stream;

import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.List;

/** A database's tables, planned for a changelog. */
public record LiveScope(SourceEngine engine, Scope scope) {

    /** Refuses all that can be known without the job's state. */
    public static LiveScope plan(String name, Endpoint endpoint, List<TableRequest> tables) {
        if (!Pipeline.NAME.matcher(name).matches()) {
            throw Login.invalid(
                    "its name may have up to %d letters, digits, hyphens and underscores, since it also names the slot."
                            .formatted(Pipeline.MAX_NAME_LENGTH));
        } else if (tables.isEmpty()) {
            throw Login.invalid("it has no table. Add one.");
        }
        for (TableRequest table : tables) {
            if (table.where() != null && table.where().isBlank()) {
                throw Login.invalid("the filter of %s is blank. Write one, or leave it out to take the whole table."
                        .formatted(table.name()));
            }
        }
        SourceEngine engine = Engines.source(endpoint, name);
        try (SourceAdmin admin = engine.openAdmin()) {
            Findings findings = new Findings();
            List<TablePlan> plans = admin.plan(tables, findings);
            findings.throwFirstProblem();
            return new LiveScope(engine, new Scope(name, plans));
        }
    }
}
