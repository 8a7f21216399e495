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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables whose changes a {@link ChainReader} passes on, in the window that it is reading. */
final class FollowedTables {
    private final Backup backup;
    private final Scope scope;
    private final BackupEngine.Recopies recopies;
    private final Map<String, TablePlan> plans = new HashMap<>();
    private final Set<String> notYetCopied = new HashSet<>();
    private final Map<String, Long> firstNeeded = new HashMap<>();

    FollowedTables(Backup backup, Scope scope, BackupEngine.Recopies recopies) {
        this.backup = backup;
        this.scope = scope;
        this.recopies = recopies;
        scope.tables().forEach(table -> plans.put(table.name().toString(), table));
    }

    /** Null for a table whose changes are passed over. */
    @Nullable
    TablePlan get(String label) {
        return notYetCopied.contains(label) ? null : plans.get(label);
    }

    void enter(Link link, LogReader.Listener listener) {
        Manifest window = link.manifest();
        Map<String, Long> copies = window.copies();
        Map<String, Origins> origins = window.origins();
        notYetCopied.clear();
        for (TablePlan table : List.copyOf(plans.values())) {
            String label = table.name().toString();
            Long copy = copies.get(label);
            if (copy != null && copy == table.copy()) {
                reshape(table, window.table(label).orElseThrow(), requireNonNull(origins.get(label)), listener);
            } else if (recopies != BackupEngine.Recopies.AS_CHANGES) {
                throw ScopeDefinition.schemaChanged(label, "the pipeline has copied it again, or let it go");
            } else if (copy == null ? isInNewest(label) : copy < table.copy()) {
                if (link.window()
                        < firstNeeded.computeIfAbsent(
                                label, unknown -> CopyAncestry.firstNeeded(backup, link, label, table.copy()))) {
                    notYetCopied.add(label);
                }
            } else if (copy == null
                    || !isAlike(table, window.table(label).orElseThrow().plan())) {
                throw ScopeDefinition.schemaChanged(label, "the backup no longer has it with these columns");
            }
        }
        if (recopies == BackupEngine.Recopies.OUTDATE_ANY) {
            Scope wanted = scope.wanted();
            for (TablePlan table : window.scope().tables()) {
                if (!table.copyOnly()
                        && !wanted.has(table.id())
                        && isInNewest(table.name().toString())) {
                    throw ScopeDefinition.schemaChanged(table.name(), ScopeDefinition.NEW_TABLE);
                }
            }
        }
    }

    private boolean isInNewest(String label) {
        return backup.tip().flatMap(tip -> tip.manifest().table(label)).isPresent();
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
        TablePlan now = stored.plan().fromCopy(known.copy()).withOrigins(origins.orElse(known.origins()));
        boolean isChangelog = recopies == BackupEngine.Recopies.AS_CHANGES;
        if (isChangelog && known.output().columns().stream().anyMatch(column -> isAltered(column, now))) {
            throw ScopeDefinition.schemaChanged(stored.label(), "the backup no longer has it with these columns");
        }
        if (known.takesNewColumns()
                && !now.shape().equals(known.shape())
                && TableRecord.of(known).leadsTo(TableRecord.of(now))
                && (!isChangelog || hasOnlyGainedEmptyColumns(known, now))) {
            plans.put(stored.label(), now);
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
