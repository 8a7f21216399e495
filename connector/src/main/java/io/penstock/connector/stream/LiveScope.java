package io.penstock.connector.stream;

import io.penstock.job.engines.Engines;
import io.penstock.job.link.CascadeLinks;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.List;
import java.util.stream.Stream;

/** A database's tables, planned for a changelog. */
public record LiveScope(SourceEngine engine, Scope scope) {

    /** Refuses all that can be known without the job's state. A cascade that the log lacks stops the job. */
    public static LiveScope plan(String name, Endpoint endpoint, List<TableRequest> tables) {
        return plan(name, endpoint, tables, false);
    }

    /** Works like {@link #plan}, for a job that can have a linker, which then follows the cascades that the log lacks. */
    public static LiveScope planLinked(String name, Endpoint endpoint, List<TableRequest> tables) {
        return plan(name, endpoint, tables, true);
    }

    private static LiveScope plan(String name, Endpoint endpoint, List<TableRequest> tables, boolean followsCascades) {
        if (!Pipeline.NAME.matcher(name).matches()) {
            throw Login.invalid(
                    "its name may have up to %d letters, digits, hyphens and underscores, since it also names the slot."
                            .formatted(Pipeline.MAX_NAME_LENGTH));
        } else if (tables.isEmpty()) {
            throw Login.invalid("it has no table. Add one.");
        }
        for (TableRequest table : tables) {
            if (Stream.of(table.where(), table.relations().also())
                    .anyMatch(filter -> filter != null && filter.isBlank())) {
                throw Login.invalid("the filter of %s is blank. Write one, or leave it out to take the whole table."
                        .formatted(table.name()));
            } else if (table.hasIdleAlso()) {
                throw Login.invalid("%s has also, but follows no table. Add a link, or give the filter with the table."
                        .formatted(table.name()));
            }
        }
        SourceEngine engine = Engines.source(endpoint, name);
        try (SourceAdmin admin = engine.openAdmin()) {
            Findings findings = new Findings();
            Scope scope;
            if (tables.stream().allMatch(table -> table.relations().isEmpty())) {
                List<TablePlan> plans = admin.plan(tables, findings);
                scope = new Scope(name, followsCascades ? CascadeLinks.add(plans, admin.links(), findings) : plans);
            } else {
                scope = TableSelection.plan(name, tables, admin, null, findings).scope();
            }
            findings.throwFirstProblem();
            return new LiveScope(engine, scope);
        }
    }
}
