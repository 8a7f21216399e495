package io.penstock.sources.vitess.log;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.mysql.shared.statement.Outlook;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.vstream.StreamSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Each shard's columns at its place in the stream. Shards take DDL at their own times. The first to take it changes the plan, and each of the
 * others owes that same change. Until then its rows are given the form that the change will give them.
 */
final class ShardColumns {
    private static final int MAX_OWED = 100;

    private final Keyspace keyspace;
    private final String database;
    private final CapturedTables captured;
    private final Function<String, GtidSet> places;
    // These are in the order in which the plans took them.
    private final List<Rollout> rollouts;
    private final Map<String, ShardDdl> ahead = new HashMap<>();

    /** @param places where the reader is on a shard, with the statement that it is at */
    ShardColumns(
            Keyspace keyspace,
            String database,
            CapturedTables captured,
            Function<String, GtidSet> places,
            List<Rollout> stored) {
        this.keyspace = keyspace;
        this.database = database;
        this.captured = captured;
        this.places = places;
        this.rollouts = new ArrayList<>(stored);
    }

    List<Rollout> rollouts() {
        return List.copyOf(rollouts);
    }

    boolean isOwed(TablePlan plan) {
        return rollouts.stream().anyMatch(rollout -> rollout.table() == plan.id());
    }

    /** Returns what leads from the shard's columns to the plan's. */
    List<ColumnStep> owedBy(String shard, TablePlan plan) {
        return rolloutsOf(shard, plan).stream().map(Rollout::step).toList();
    }

    Outlook describe(String shard, TablePlan plan) {
        return proofOf(shard).describe(plan, columnsOn(shard, plan));
    }

    /** Follows the DDL that the shard is at. The result is empty unless that changes columns. */
    Optional<CatalogProof.Followed> follow(String shard, TablePlan plan, LoggedStatement statement) {
        return Optional.of(proofOf(shard).follow(plan, columnsOn(shard, plan), statement))
                .filter(followed -> followed.step().changesColumns());
    }

    /** Returns whether the shard is the first to take the step. */
    boolean take(String shard, TablePlan plan, ColumnStep step, Collection<String> shards) {
        List<Rollout> owed = rolloutsOf(shard, plan);
        if (owed.isEmpty()) {
            if (rollouts.stream().filter(other -> other.table() == plan.id()).count() == MAX_OWED) {
                throw ScopeDefinition.schemaChanged(
                        plan.name(), "a shard is over %d changes of its columns behind another".formatted(MAX_OWED));
            }
            rollouts.add(new Rollout(plan.id(), step, List.copyOf(shards)).takenBy(shard));
        } else if (owed.get(0).step().equals(step)) {
            rollouts.set(rollouts.indexOf(owed.get(0)), owed.get(0).takenBy(shard));
        } else {
            throw ScopeDefinition.schemaChanged(
                    plan.name(),
                    "the shard %s has altered its columns in another way than the others".formatted(shard));
        }
        rollouts.removeIf(rollout -> rollout.lagging().isEmpty());
        return owed.isEmpty();
    }

    /** Nothing says which columns a new shard begins with. */
    void requireNoneOwedAtReshard() {
        Outdating.all(
                ErrorCode.SCHEMA_CHANGED,
                captured.plans().stream().filter(this::isOwed).toList(),
                "its keyspace was resharded before every shard had taken a change of its columns");
    }

    private TableSchema columnsOn(String shard, TablePlan plan) {
        return owedBy(shard, plan).stream().findFirst().map(ColumnStep::before).orElse(plan.source());
    }

    private List<Rollout> rolloutsOf(String shard, TablePlan plan) {
        return rollouts.stream()
                .filter(rollout ->
                        rollout.table() == plan.id() && rollout.lagging().contains(shard))
                .toList();
    }

    /** A shard that does not serve takes no queries. Its columns must then be those of one that does. */
    private CatalogProof proofOf(String name) {
        List<Keyspace.Shard> serving = keyspace.shards();
        return serving.stream()
                .filter(shard -> shard.name().equals(name))
                .findFirst()
                .map(shard -> new CatalogProof(
                        shard.session(),
                        captured,
                        table -> ddlOf(name)
                                .about(
                                        table,
                                        places.apply(name),
                                        Keyspace.now(List.of(shard)).on(name))))
                .orElseGet(() -> new CatalogProof(serving.get(0).session(), captured, table -> List.of()));
    }

    private ShardDdl ddlOf(String shard) {
        return ahead.computeIfAbsent(
                shard, name -> new ShardDdl(new StreamSettings(keyspace.endpoint()), name, database, captured));
    }
}
