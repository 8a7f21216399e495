package io.penstock.tests.simulation;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Refill;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A target in memory. It has transactions, a progress row and a fence, and does no more than a database would. */
final class ModelTarget implements TargetEngine {
    /**
     * All that it has committed, or all that a transaction sees.
     *
     * @param journal the keys that each release has moved; null for the last that is forgotten
     */
    record Contents(
            Progress progress,
            Map<String, List<Map<String, String>>> tables,
            NavigableMap<Long, List<RowKey>> journal) {
        Contents(Progress progress) {
            this(progress, new TreeMap<>(), new TreeMap<>());
        }

        Contents with(Progress other) {
            return new Contents(other, tables, journal);
        }

        long lastRelease() {
            return journal.isEmpty() ? 0 : journal.lastKey();
        }

        Contents copy() {
            Map<String, List<Map<String, String>>> copied = new TreeMap<>();
            tables.forEach((name, rows) -> copied.put(name, new ArrayList<>(rows)));
            return new Contents(progress, copied, new TreeMap<>(journal));
        }

        List<Map<String, String>> rows(TablePlan table) {
            return tables.computeIfAbsent(table.name().name(), first -> new ArrayList<>());
        }
    }

    final Weather weather;
    final Promise promise;
    private Contents committed = new Contents(null);
    private Runnable commitInDoubt = () -> {};

    ModelTarget(Weather weather, Promise promise) {
        this.weather = weather;
        this.promise = promise;
    }

    Contents committed() {
        return committed;
    }

    void commit(Contents contents) {
        commitInDoubt = () -> {};
        committed = contents;
    }

    /** A commit whose writer has given up on it can still land, until a fence ends that writer. */
    void commitLater(Runnable commit) {
        commitInDoubt = commit;
    }

    /** As a start from the backup does. */
    void claimAnew(String lineage, Scope scope) {
        commit(new Contents(new Progress(
                lineage, ScopeDefinition.of(scope).text(), 0, Phase.COPYING, null, null, null, 0, 0, 0, 0)));
    }

    void landCommitInDoubt() {
        commitInDoubt.run();
    }

    void reach() {
        if (weather.targetIsAway) {
            throw Weather.unreachable();
        }
    }

    static Progress with(Progress row, String lineage, String definition, long epoch, Phase phase, long copiedRows) {
        return new Progress(
                lineage,
                definition,
                epoch,
                phase,
                row.position(),
                row.horizon(),
                row.sourceTime(),
                copiedRows,
                0,
                0,
                0);
    }

    @Override
    public SinkProgress progress(Scope scope, Blueprint blueprint) {
        return new SinkProgress() {
            @Override
            public boolean claim(String lineage) {
                return claimFor(lineage, scope);
            }

            @Override
            public void join(String lineage) {
                reach();
                Progress row = committed.progress();
                if (row == null) {
                    claimFor(lineage, scope.awaitingAll(ScopeDefinition.NEW_TABLE));
                } else {
                    commit(committed.with(
                            with(row, lineage, row.definition(), row.epoch(), row.phase(), row.copiedRows())));
                }
            }

            @Override
            public Fence fence(String lineage) {
                reach();
                Progress row = Progress.require(Optional.ofNullable(committed.progress()), lineage);
                commit(committed.with(
                        with(row, lineage, row.definition(), row.epoch() + 1, Phase.CATCHING_UP, row.copiedRows())));
                if (weather.strikes(50)) {
                    throw Weather.unreachable();
                }
                return new Fence(
                        row.epoch() + 1,
                        positions(lineage),
                        List.of(),
                        Stream.ofNullable(row.horizon()).toList(),
                        List.of(row.definition()),
                        0,
                        committed.lastRelease());
            }

            @Override
            public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
                reach();
                Collection<List<RowKey>> later =
                        committed.journal().tailMap(afterRelease, false).values();
                later.stream().filter(Objects::nonNull).forEach(moved -> moved.forEach(keys));
                return !later.contains(null);
            }

            @Override
            public List<String> positions(String lineage) {
                return Stream.ofNullable(committed.progress().position()).toList();
            }
        };
    }

    @Override
    public TargetSession openSession(Scope scope, String lineage) {
        reach();
        return new ModelSession(this, lineage);
    }

    /** Only its progress is asked for. */
    @Override
    public DatabaseAdmin openAdmin() {
        reach();
        return (DatabaseAdmin) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DatabaseAdmin.class},
                (admin, method, arguments) ->
                        method.getName().equals("progress") ? Optional.ofNullable(committed.progress()) : null);
    }

    @Override
    public Refill openRefill(List<TablePlan> tables, String where) {
        throw new UnsupportedOperationException();
    }

    @Override
    public BuildStatus build(Scope scope, Blueprint blueprint, String lineage, int connections) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Refresh openRefresh(Scope scope, Blueprint blueprint) {
        throw new UnsupportedOperationException();
    }

    @Override
    public TargetAudit openAudit() {
        throw new UnsupportedOperationException("Only the command line asks for it");
    }

    private boolean claimFor(String lineage, Scope scope) {
        reach();
        Optional<Progress> earlier = Optional.ofNullable(committed.progress());
        earlier.ifPresent(Progress::requireBlank);
        claimAnew(lineage, scope);
        return earlier.isPresent();
    }
}
