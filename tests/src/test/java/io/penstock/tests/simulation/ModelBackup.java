package io.penstock.tests.simulation;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.chain.Replay;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.backup.store.Store;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.ColumnHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/** A store in memory, under the real chain and its Parquet files. Each window is restored as it is published, and each of its live commits compared with the source. */
final class ModelBackup implements Store {
    private static final String WHAT = "the backup";

    private final Weather weather;
    private final Promise promise;
    private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();
    private final Map<String, List<Map<String, String>>> restored = new HashMap<>();
    private final Map<String, List<String>> restoredColumns = new HashMap<>();
    private Link tip;
    private boolean checking;

    ModelBackup(Weather weather, Promise promise) {
        this.weather = weather;
        this.promise = promise;
    }

    BackupAccess access() {
        return new BackupAccess(
                new StoreLocation(null, "/model", null, null),
                null,
                null,
                null,
                Map.of("model", ModelEngine.CAPABILITIES),
                location -> this);
    }

    Optional<Manifest> newest() {
        return Optional.ofNullable(tip).map(Link::manifest);
    }

    Map<String, List<Map<String, String>>> restored() {
        return restored;
    }

    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        reach(key);
        return Optional.ofNullable(objects.get(key));
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        reach(key);
        boolean isManifest = key.startsWith(ObjectNames.WINDOWS);
        if (isManifest) {
            weather.mayStrike();
        }
        boolean created = objects.putIfAbsent(key, bytes) == null;
        if (isManifest && created) {
            restoreNextWindow();
            weather.mayStrike();
        }
        return created;
    }

    @Override
    public void replace(String key, byte[] bytes) {
        reach(key);
        objects.put(key, bytes);
    }

    @Override
    public List<String> list(String folder) {
        reach(folder);
        return List.copyOf(objects.subMap(folder, folder + Character.MAX_VALUE).keySet());
    }

    @Override
    public void delete(String key) {
        objects.remove(key);
    }

    @Override
    public void requireCreateOnlyWrites() {}

    @Override
    public void close() {}

    /** The report for people is written by the machine's clock, so a failure there would not follow from the seed. */
    private void reach(String key) {
        if (weather.storeIsAway && !checking && !key.equals(ObjectNames.PROGRESS)) {
            throw Weather.unreachable();
        }
    }

    private void restoreNextWindow() {
        checking = true;
        try (Backup backup = access().open()) {
            Link link = backup.window(tip == null ? 0 : tip.window() + 1);
            Guard guard = new Guard(backup, Guard.Depth.TALLY);
            guard.requireLinked(tip, link);
            guard.requireLogComplete(link, point -> {});
            followRenames(link.manifest());
            tip = link;
            restore(backup, link.manifest());
        } catch (Damage damage) {
            promise.require(false, () -> "the backup fails its guard: " + damage.getMessage());
        } finally {
            checking = false;
        }
    }

    /** A table is the one that had its stored name in the window before, whatever their labels. */
    private void followRenames(Manifest window) {
        Map<String, List<Map<String, String>>> rows = new HashMap<>(restored);
        Map<String, List<String>> columns = new HashMap<>(restoredColumns);
        restored.clear();
        for (StoredTable table : window.tables()) {
            newest().flatMap(parent -> parent.table(table.id()))
                    .map(StoredTable::label)
                    .ifPresent(label -> {
                        restored.put(table.label(), rows.getOrDefault(label, new ArrayList<>()));
                        restoredColumns.put(table.label(), columns.get(label));
                    });
        }
    }

    private void restore(Backup backup, Manifest window) {
        Function<String, List<String>> columns = table -> window.table(table).orElseThrow().columns().stream()
                .map(StoredTable.StoredColumn::name)
                .toList();

        for (StoredTable table : window.tables()) {
            List<String> had = restoredColumns.put(table.label(), columns.apply(table.label()));
            ColumnHistory history = table.plan().history();
            restored.getOrDefault(table.label(), new ArrayList<>())
                    .replaceAll(row -> ModelTable.alter(row, had, history, columns.apply(table.label())));
        }
        for (FileEntry file : window.filesOf(FileEntry.Kind.ROWS)) {
            backup.rowsOf(
                            file,
                            window.origin().lineage(),
                            window.table(file.table()).orElseThrow().plan())
                    .forEachRemaining(row -> apply(file.table(), Operation.INSERT, row, columns.apply(file.table())));
        }
        Replay replay = new Replay(backup, tip, columns);
        for (StoredCommit commit = replay.nextCommit(); commit != null; commit = replay.nextCommit()) {
            for (long left = commit.changes(); left > 0; left--) {
                Replay.TableChange next = replay.nextChange();
                apply(next.table(), next.change().operation(), next.change().row(), columns.apply(next.table()));
            }
            if (commit.live()) {
                requireEqual(window, commit.position());
            }
        }
        if (window.end().live()) {
            requireEqual(window, window.end().position());
        }
    }

    /** As docs/backup-format.md says that a reader must. */
    private void apply(String table, Operation operation, Row row, List<String> columns) {
        List<Map<String, String>> rows = restored.computeIfAbsent(table, first -> new ArrayList<>());
        if (operation == Operation.TRUNCATE) {
            rows.clear();
            return;
        }
        promise.requireNoLeak(WHAT, table, ModelTable.toValues(row, columns, Map.of()));
        Optional<Map<String, String>> before = rows.stream()
                .filter(held -> !table.equals(ModelTable.KEYLESS)
                        && held.get(ModelTable.KEY).equals(row.text(0)))
                .findFirst();
        before.ifPresent(rows::remove);
        if (operation != Operation.DELETE && (before.isPresent() || !row.isPartial())) {
            rows.add(ModelTable.toValues(row, columns, row.isPartial() ? before.orElseThrow() : Map.of()));
        }
    }

    private void requireEqual(Manifest window, String position) {
        promise.liveCommits++;
        ScopeDefinition definition = ScopeDefinition.parse(window.definition());
        for (StoredTable table : window.tables()) {
            promise.requireEqual(
                    WHAT + "'s window " + window.window(),
                    table.label(),
                    table.filter(),
                    definition,
                    ModelPosition.parse(position).transactions(),
                    restored.getOrDefault(table.label(), List.of()));
        }
    }
}
