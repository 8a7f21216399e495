package io.penstock.tests.simulation;

import io.penstock.backup.Backup;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.write.Compaction;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.backup.BackupDestination;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.admin.Rollover;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.dispatch.SinkConfig;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.target.TargetDestination;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.plan.Seed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One scope: its entry in the pipeline file, and its destinations, which outlast every job and every edit. */
final class ModelScope {
    final ScopeId id;
    final String name;
    final Weather weather;
    final Promise promise;
    final ModelTarget target;
    final ModelBackup backup;
    /** By table; null for one that has no filter. */
    final Map<String, String> filters = new TreeMap<>();

    private final ModelDatabase database;
    private final Random random;
    private final Rollover rollover;
    private Map<String, String> beforeEdit = Map.of();
    private ModelLinks links;

    ModelScope(int number, boolean mayHaveBackup, ModelDatabase database, Random random, Consumer<String> breaches) {
        this.database = database;
        this.random = random;
        this.name = number == 0 ? "shop" : "shop.s" + number;
        this.id = number == 0 ? ScopeId.UNNAMED : ScopeId.of(name);
        this.weather = new Weather(random);
        this.promise = new Promise(database, name, breaches);
        int kind = mayHaveBackup ? random.nextInt(5) : Integer.MAX_VALUE;
        this.target = kind == 0 ? null : new ModelTarget(weather, promise);
        this.backup = kind > 2 ? null : new ModelBackup(weather, promise);
        this.rollover = new Rollover(2 + random.nextInt(30), Long.MAX_VALUE, Long.MAX_VALUE, Duration.ofDays(1));
        ModelDatabase.TABLES.stream()
                .filter(table -> table.equals("a") || random.nextInt(database.references == null ? 3 : 8) > 0)
                .forEach(this::choose);
        chooseLinks();
    }

    /** Adds a table, takes one out, changes its filter or the links, or undoes the last edit of a table. */
    void edit() {
        if (database.references != null && random.nextInt(4) == 0) {
            chooseLinks();
            return;
        }
        Map<String, String> undone = beforeEdit;
        beforeEdit = new TreeMap<>(filters);
        if (!undone.isEmpty() && random.nextBoolean()) {
            filters.clear();
            filters.putAll(undone);
            return;
        }
        String table = ModelDatabase.TABLES.get(random.nextInt(ModelDatabase.TABLES.size()));
        if (filters.containsKey(table) && filters.size() > 1 && random.nextInt(3) == 0) {
            filters.remove(table);
        } else {
            choose(table);
        }
    }

    /** As the file and today's catalog have it. */
    Scope wanted() {
        Map<String, ModelTable> tables = database.commit(database.head()).tables();
        Scope scope = new Scope(
                name,
                entry().plans(tables, database.names).stream()
                        .map(plan -> database.numbersColumns
                                ? plan.withOrigins(
                                        tables.get(ModelNames.tableOf(plan)).origins())
                                : plan)
                        .toList());
        promise.noteEntry(entry(), scope);
        return scope;
    }

    /** With the ids that its tables have kept through renames. */
    Scope wanted(ScopeDefinition known) {
        return StoredIds.giveTo(wanted(), known);
    }

    ModelLinks entry() {
        return links.among(filters);
    }

    /** As a command plans it before it submits the job. */
    Scope plan(boolean resumes) {
        Optional<ScopeDefinition> known = Stream.concat(
                        Stream.ofNullable(target)
                                .map(held -> held.committed().progress())
                                .filter(Objects::nonNull)
                                .map(Progress::definition),
                        definitionOfBackup().stream())
                .map(ScopeDefinition::parse)
                .reduce(ScopeDefinition::agreedWith);
        if (!resumes) {
            return wanted();
        }
        return known.isEmpty() || weather.targetIsAway
                ? wanted().awaitingAll(ScopeDefinition.NEW_TABLE)
                : known.get().resume(wanted(known.get()), true);
    }

    /** Its rows and its place in the log, from a compaction of its backup. */
    Seed seed(Scope planned) {
        try (Backup open = backup.access().open()) {
            Manifest rows = Compaction.of(open, Chain.of(open).toTip(), SimulatedTasks.SPILL)
                    .manifest();
            return new Seed(
                    BackupRows.filesOf(rows, planned),
                    new LogStart(rows.end().position(), ""),
                    rows.end().horizon());
        }
    }

    SinkConfig.ScopeSinks sinks(Scope planned) {
        List<Destination> destinations = new ArrayList<>();
        if (backup != null) {
            destinations.add(new BackupDestination(settings(), planned, ModelPosition.FORMAT));
        }
        if (target != null) {
            destinations.add(new TargetDestination(target, planned, Blueprint.KEYS_ONLY));
        }
        return new SinkConfig.ScopeSinks(id, name, destinations);
    }

    /** Whether its destinations are live at the source's last commit. */
    boolean isCaughtUp() {
        String head = Integer.toString(database.head());
        Progress row = target == null ? null : target.committed().progress();
        return (target == null
                        || (row != null
                                && row.phase() == Phase.LIVE
                                && head.equals(row.position())
                                && hasTheFilesTables(row.definition())))
                && (backup == null
                        || backup.newest()
                                .filter(tip -> tip.end().live()
                                        && head.equals(tip.end().position())
                                        && hasTheFilesTables(tip.definition()))
                                .isPresent());
    }

    /** Against the file, and not against the plans that the job has made of it. */
    void requireAsFileSays() {
        entry().select(database.commit(database.head()).tables()).forEach((table, rows) -> {
            if (target != null) {
                promise.requireEqual(
                        "in the end, the target",
                        table,
                        rows,
                        database.head(),
                        target.committed()
                                .tables()
                                .getOrDefault(database.names.of(table).toString(), List.of()));
            }
            if (backup != null) {
                promise.requireEqual(
                        "in the end, the backup",
                        table,
                        rows,
                        database.head(),
                        backup.restored().getOrDefault(database.names.of(table).toString(), List.of()));
            }
        });
    }

    @Override
    public String toString() {
        return "%s %s %s %s"
                .formatted(
                        name,
                        entry(),
                        target == null ? "" : target.committed().progress(),
                        backup == null ? "" : backup.newest().map(tip -> tip.end() + " " + tip.definition()));
    }

    private boolean hasTheFilesTables(String definition) {
        ScopeDefinition stored = ScopeDefinition.parse(definition);
        return stored.leftBy(wanted()).isEmpty()
                && stored.resume(wanted(stored), true).isWhole();
    }

    private Optional<String> definitionOfBackup() {
        if (backup == null) {
            return Optional.empty();
        }
        boolean away = weather.storeIsAway;
        weather.storeIsAway = false;
        try (BackupAdmin admin = new BackupAdmin(settings())) {
            return admin.progress().map(Progress::definition);
        } finally {
            weather.storeIsAway = away;
        }
    }

    private BackupSettings settings() {
        return new BackupSettings(
                backup.access(), rollover, null, null, name, "model", target == null, (scope, notes) -> true);
    }

    private void choose(String table) {
        boolean isWhole = random.nextInt(database.references == null || table.equals("a") ? 6 : 2) == 0;
        filters.put(table, isWhole ? null : ModelTable.anyFilter(random));
    }

    private void chooseLinks() {
        links = database.references == null ? ModelLinks.none(null) : ModelLinks.choose(database.references, random);
    }
}
