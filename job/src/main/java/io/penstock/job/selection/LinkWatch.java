package io.penstock.job.selection;

import io.penstock.job.link.CascadeLinks;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Notices when a scope with links would be planned otherwise than it is stored. */
final class LinkWatch implements Serializable {
    private static final long serialVersionUID = 1L;

    /** By scope, the digest of the last look that found nothing. Planning every table takes far longer than reading their keys. */
    private final Map<String, String> unchanged = new ConcurrentHashMap<>();

    private final UnsyncedNews news;

    LinkWatch(UnsyncedNews news) {
        this.news = news;
    }

    /** A scope has also changed if its links can no longer be planned, since the job may be trusting a foreign key that is gone. */
    boolean hasChanged(String name, List<TableRequest> entries, SourceAdmin source, ScopeDefinition known) {
        Findings findings = new Findings();
        Choice choice = new Choice(entries, source, known, findings);
        LinkedSelection selection = new LinkedSelection(name, choice, source, known);
        String look = Digest.hex(List.of(selection.digest(), known.text()));
        if (look.equals(unchanged.get(name)) || !findings.problems().isEmpty()) {
            return false;
        }
        Scope wanted = StoredIds.giveTo(
                new Scope(name, CascadeLinks.add(selection.plan(findings), source.links(), findings)), known);
        if (!selection.hasAllTables()) {
            // The log tells of a table that is dropped or altered.
            return false;
        }
        news.tell(name, choice.unsynced());
        boolean changed = !selection.isComplete()
                || wanted.tables().stream().anyMatch(table -> differs(table, known))
                || known.leftBy(wanted).stream()
                        .flatMap(table -> known.recordOf(table).stream())
                        .anyMatch(stored -> stored.isFollowed() && stored.isLinked());
        // What keeps a newcomer out, such as a grant, is not in the digest.
        if (!changed && choice.leftOut().isEmpty()) {
            unchanged.put(name, look);
        }
        return changed;
    }

    /** Serves a scope whose only links follow cascades. */
    boolean haveCascadesChanged(String name, List<TableRequest> entries, SourceAdmin source, ScopeDefinition known) {
        List<TableName> tables =
                known.tableNames().stream().map(TableName::parse).toList();
        String look = Digest.hex(List.of(source.links().keys(tables).toString(), known.text()));
        if (look.equals(unchanged.get(name))) {
            return false;
        }
        Findings findings = new Findings();
        Scope wanted =
                TableSelection.plan(name, entries, source, known, findings).scope();
        if (!findings.problems().isEmpty()) {
            return false;
        }
        boolean changed = wanted.tables().stream().anyMatch(table -> differs(table, known));
        if (!changed) {
            unchanged.put(name, look);
        }
        return changed;
    }

    private static boolean differs(TablePlan table, ScopeDefinition known) {
        return known.recordOf(table.name())
                .map(stored -> stored.isFollowed() && !stored.hasChoiceOf(table))
                .orElse(true);
    }
}
