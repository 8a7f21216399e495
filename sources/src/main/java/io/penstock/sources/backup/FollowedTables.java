package io.penstock.sources.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.chain.CopyAncestry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.Origins;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables whose changes a {@link ChainReader} passes on, in the window that it is reading. */
final class FollowedTables {
    private final Backup backup;
    private final Scope scope;
    private final BackupEngine.Recopies recopies;
    private final boolean followsNames;
    private final Map<Long, TablePlan> plans = new HashMap<>();
    // This has the ids of the tables whose changes are passed on, by label.
    private final Map<String, Long> passed = new HashMap<>();
    private final Map<Long, Long> firstNeeded = new HashMap<>();

    /** @param followsNames whether a table is outdated once the backup has another name for it, so that it is planned under that */
    FollowedTables(Backup backup, Scope scope, BackupEngine.Recopies recopies, boolean followsNames) {
        this.backup = backup;
        this.scope = scope;
        this.recopies = recopies;
        this.followsNames = followsNames;
        scope.tables().forEach(table -> plans.put(table.id(), table));
    }

    /** Returns null for a table whose changes are passed over. */
    @Nullable
    TablePlan get(String label) {
        return plans.get(passed.get(label));
    }

    void enter(Link link, LogReader.Listener listener) {
        Manifest window = link.manifest();
        Map<String, Long> copies = window.copies();
        Map<String, Origins> origins = window.origins();
        Map<Long, StoredTable> byId =
                window.tables().stream().collect(Collectors.toMap(StoredTable::id, table -> table));
        passed.clear();
        for (TablePlan table : List.copyOf(plans.values())) {
            StoredTable stored = byId.get(table.id());
            Long copy = stored == null ? null : copies.get(stored.label());
            if (stored != null && Objects.equals(copy, table.copy())) {
                requireSameName(table, stored);
                reshape(table, stored, requireNonNull(origins.get(stored.label())), listener);
            } else if (recopies != BackupEngine.Recopies.AS_CHANGES) {
                throw ScopeDefinition.schemaChanged(
                        table.name(), "the pipeline has copied it again, or no longer has it");
            } else if (copy == null ? inNewest(table.id()).isPresent() : copy < table.copy()) {
                if (link.window()
                        < firstNeeded.computeIfAbsent(
                                table.id(), id -> CopyAncestry.firstNeeded(backup, link, id, table.copy()))) {
                    continue;
                }
            } else if (stored == null || !isAlike(table, stored.plan())) {
                throw ScopeDefinition.schemaChanged(table.name(), "the backup no longer has it with these columns");
            }
            if (stored != null) {
                passed.put(stored.label(), table.id());
            }
        }
        if (recopies == BackupEngine.Recopies.OUTDATE_ANY) {
            Scope wanted = scope.wanted();
            for (TablePlan table : window.scope().tables()) {
                if (!table.copyOnly()
                        && !wanted.has(table.id())
                        && inNewest(table.id()).isPresent()) {
                    throw ScopeDefinition.schemaChanged(table.name(), ScopeDefinition.NEW_TABLE);
                }
            }
        }
    }

    /** The window may also be from before the name that the plan has. */
    private void requireSameName(TablePlan table, StoredTable stored) {
        String name = table.name().toString();
        if (followsNames
                && !stored.label().equals(name)
                && inNewest(table.id())
                        .filter(newest -> !newest.label().equals(name))
                        .isPresent()) {
            throw ScopeDefinition.schemaChanged(name, "it was renamed");
        }
    }

    private Optional<StoredTable> inNewest(long table) {
        return backup.tip().flatMap(tip -> tip.manifest().table(table));
    }

    private static boolean isAlike(TablePlan followed, TablePlan stored) {
        Function<Column, List<Object>> form = column -> List.of(column.name(), column.portable());
        return stored.output().columns().stream()
                        .map(form)
                        .toList()
                        .containsAll(
                                followed.output().columns().stream().map(form).toList())
                && stored.output().keyColumns().stream()
                        .map(form)
                        .toList()
                        .equals(followed.output().keyColumns().stream()
                                .map(form)
                                .toList());
    }

    /** The window may also be from before the plan, whose history then says how to read it. */
    private void reshape(TablePlan known, StoredTable stored, Origins origins, LogReader.Listener listener) {
        TablePlan now = stored.renamedTo(known.name())
                .plan()
                .fromCopy(known.copy())
                .withOrigins(origins.orElse(known.origins()));
        boolean isChangelog = recopies == BackupEngine.Recopies.AS_CHANGES;
        if (isChangelog && known.output().columns().stream().anyMatch(column -> isAltered(column, now))) {
            throw ScopeDefinition.schemaChanged(stored.label(), "the backup no longer has it with these columns");
        }
        if (known.takesNewColumns()
                && !now.shape().equals(known.shape())
                && TableRecord.of(known).leadsTo(TableRecord.of(now))
                && (!isChangelog || hasOnlyGainedEmptyColumns(known, now))) {
            plans.put(now.id(), now);
            listener.reshape(now);
        }
    }

    private static boolean isAltered(Column column, TablePlan later) {
        return later.history().past().stream()
                .anyMatch(
                        form -> form.name().equals(column.name()) && form.type().equals(column.typeDigest()));
    }

    /** A changelog's reader keeps the rows that it has been given, so it can take no other change. */
    private static boolean hasOnlyGainedEmptyColumns(TablePlan known, TablePlan now) {
        List<String> had = known.output().columnNames();
        return now.output().columns().size() > had.size()
                && had.containsAll(now.history().fills().keySet());
    }
}
