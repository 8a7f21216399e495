package io.penstock.sources.log.resume;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import io.penstock.sources.plan.SourceConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Takes today's plans back to the shapes that a checkpoint holds. A table whose columns have been altered since goes on in its old shape, and the log then says
 * whether that can be followed in place.
 */
public final class StoredShapes {
    private final SourceConfig config;
    private final List<ScopeDefinition> known;
    private final Map<Long, TableShape> shapes;
    // This says, for each table that has been altered, why it would otherwise be copied again.
    private final Map<Long, String> altered = new HashMap<>();

    /** The shapes come as {@link Scopes#shapes} gives them. */
    public StoredShapes(SourceConfig config, List<ScopeDefinition> known, Map<Long, TableShape> shapes) {
        this.config = config;
        this.known = known;
        this.shapes = shapes;
    }

    /** Unless tables may be altered in place, every altered one is copied again. */
    public Scopes restore(Scopes today, boolean mayBeAltered) {
        return today.map(index -> restore(today, index, mayBeAltered)).withShapes(shapes);
    }

    /** Makes the altered tables awaited, for a start that passes over the stretch of log which would have accounted for them. */
    public Scopes awaitingAltered(Scopes restored) {
        return restored.map(index -> {
            Scope scope = restored.get(index);
            for (Map.Entry<Long, String> table : altered.entrySet()) {
                scope = scope.has(table.getKey())
                        ? awaiting(scope, scope.table(table.getKey()), table.getValue())
                        : scope;
            }
            for (TablePlan table : restored.get(index).tables()) {
                scope = table.formerNames().inLog().isEmpty() ? scope : awaiting(scope, table, "it was renamed");
            }
            return scope;
        });
    }

    private Scope restore(Scopes today, int index, boolean mayBeAltered) {
        ScopeDefinition definition = known.get(index);
        Scope scope = today.get(index);
        for (TablePlan table : today.get(index).tables()) {
            TableRecord.Difference difference = definition.differenceFrom(table).orElse(null);
            // Without a reviser, the enumerator has refused every edit.
            if (difference == null || (config.reviser() == null && !difference.atSource())) {
                continue;
            }
            TableRecord record = definition.recordOf(table.name()).orElseThrow();
            Optional<TablePlan> old = Optional.ofNullable(
                            shapes.get(today.id(index).tableKey(table.id())))
                    .filter(any -> mayBeAltered || config.reviser() == null)
                    .map(shape ->
                            table.reshaped(shape).withOrigins(record.origins()).withHistory(record.history()))
                    .filter(plan -> definition.differenceFrom(plan).isEmpty() && isJudgedAlike(plan, table));
            old.ifPresent(any -> altered.put(table.id(), difference.reason()));
            scope = old.isPresent() ? scope.replacing(old.get()) : awaiting(scope, table, difference.reason());
        }
        return scope;
    }

    private Scope awaiting(Scope scope, TablePlan table, String reason) {
        if (!config.followsChanges()) {
            throw ScopeDefinition.schemaChanged(table.name(), reason);
        }
        return scope.awaiting(table.id(), reason);
    }

    /** The filter has been worked out for the types of the job's plans, and is about to judge rows of another time. */
    private static boolean isJudgedAlike(TablePlan old, TablePlan today) {
        List<Column> columns = today.source().columns();
        return IntStream.range(0, columns.size())
                .filter(today::filterReads)
                .mapToObj(columns::get)
                .allMatch(now -> {
                    Column then = old.source()
                            .columns()
                            .get(old.source().columnNames().indexOf(now.name()));
                    return then.typeDigest().equals(now.typeDigest())
                            || (then.portable().family() == PortableType.Family.TEXT
                                    && (then.widensTo(now) || now.widensTo(then)));
                });
    }
}
