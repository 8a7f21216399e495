package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.CatalogFacts.Kind;
import io.penstock.sources.postgres.CatalogFacts.Subject;
import io.penstock.sources.postgres.PgOutputDecoder.Relation;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Postgres sends no DDL, and some DDL changes rows without any event. So we compare the catalog with what it said
 * last, across restarts too, and call a table outdated at any difference that could make the target wrong. A new column that holds NULL in
 * every row is no such difference.
 */
final class CatalogWatch {
    private static final String ROOT_LINK = "-";

    private static final String HAS_STORED_DEFAULT = """
            SELECT EXISTS (SELECT FROM pg_attribute a JOIN pg_attribute root USING (attname)
                WHERE root.attrelid = ?::regclass AND root.attnum > ? AND a.atthasmissing
                  AND a.attrelid IN (SELECT root.attrelid UNION SELECT relid FROM pg_partition_tree(root.attrelid)))
            """;
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);

    private final Session session;
    private final Scope scope;
    private final String publication;
    private final ColumnTracker columns = new ColumnTracker();
    private SortedMap<Subject, String> facts;
    private String notes;
    private Snapshot lastLook;

    CatalogWatch(Session session, Scope scope, Publication publication, String notes) throws SQLException {
        this.session = session;
        this.scope = scope;
        this.publication = publication.name();
        this.facts = CatalogFacts.parse(notes);
        facts.keySet().removeIf(subject -> !scope.has(subject.table()));
        this.notes = CatalogFacts.format(facts);
        this.lastLook = snapshot(session);
        check();
    }

    static String firstNotes(Session session, Scope scope, String publication) throws SQLException {
        return CatalogFacts.format(
                CatalogFacts.withoutComparisons(CatalogFacts.read(session, scope, publication, Map.of())));
    }

    String notes() {
        return notes;
    }

    ColumnTracker columns() {
        return columns;
    }

    /** Throws a problem for each table that is outdated. */
    void check() throws SQLException {
        lastLook = snapshot(session);
        SortedMap<Subject, String> read = CatalogFacts.read(session, scope, publication, facts);
        SortedMap<Subject, String> now = CatalogFacts.withoutComparisons(read);
        Map<Long, PenstockException> outdated = new LinkedHashMap<>();
        for (Subject subject : Stream.concat(
                        facts.keySet().stream(), read.keySet().stream().filter(any -> !facts.containsKey(any)))
                .toList()) {
            try {
                if (!outdated.containsKey(subject.table())) {
                    compare(subject, read, now);
                }
            } catch (PenstockException e) {
                outdated.put(subject.table(), e);
            }
        }
        Findings findings = new Findings();
        outdated.values().forEach(findings::problem);
        findings.throwAllProblems();
        if (!now.equals(facts) || !scope.tables().stream().allMatch(columns::knows)) {
            readColumns(now);
            facts = now;
            notes = CatalogFacts.format(now);
        }
    }

    /** Unless the last look saw the transaction, and so whatever was done to the catalog before it. */
    void checkAfter(int xid) {
        if (!lastLook.sees(xid)) {
            session.run("read the catalog", () -> {
                awaitVisible(xid);
                check();
            });
        }
    }

    private static Snapshot snapshot(Session session) throws SQLException {
        return Snapshot.parse(session.text("SELECT pg_current_snapshot()"));
    }

    private void compare(Subject subject, SortedMap<Subject, String> read, SortedMap<Subject, String> now)
            throws SQLException {
        String old = facts.get(subject);
        String value = now.get(subject);
        if (old == null) {
            takeIn(subject, now);
        } else if (subject.kind() == Kind.UNUSED) {
            now.put(subject, old);
        } else if (subject.kind() == Kind.COLUMNS && !old.equals(value)) {
            requireOnlyEmptyNewColumns(subject, old, read);
        } else if (subject.kind() == Kind.PUBLISHED && !old.equals(value)) {
            requireStillPublished(subject, now);
        } else if (subject.kind() != Kind.WIDTH
                && !old.equals(value)
                && !isHarmlessStorageChange(subject, old, value)) {
            throw changed(subject, old);
        }
    }

    private void takeIn(Subject subject, SortedMap<Subject, String> now) throws SQLException {
        if (subject.kind() == Kind.WITHHELD) {
            throw changed(subject, "");
        } else if (subject.kind() == Kind.MEMBER) {
            if (!DdlTraces.isBornAsPartition(session, subject.oid())) {
                throw schemaChanged(
                        subject,
                        Standby.is(session)
                                ? "it has a new partition that may have been attached with rows, which a standby cannot tell"
                                : "a table was attached to it, whose rows the log does not have");
            }
            now.put(new Subject(Kind.UNUSED, subject.table(), subject.oid()), "-");
        }
    }

    /**
     * Empty for a table that we do not follow: one that is awaited, has left, or is only in an owner's publication. The xid is of
     * the transaction that the message came in.
     */
    Optional<RelationLayout> layoutOf(Relation relation, int xid) {
        // Only a partition can have become ours since the last look, and an owner's publication may have thousands of
        // tables.
        if (!lastLook.sees(xid) && (tableOf(relation).isPresent() || isPartition(relation, xid))) {
            checkAfter(xid);
        }
        return tableOf(relation).map(table -> {
            if (RelationLayout.hasUnknownColumns(columns.of(table).plan(), relation)) {
                // They are new, or have been dropped again.
                columns.meet(table, relation);
            }
            RelationLayout layout = new RelationLayout(columns.of(table), relation);
            if (facts.remove(new Subject(Kind.UNUSED, table.id(), relation.oid())) != null) {
                notes = CatalogFacts.format(facts);
            }
            return layout;
        });
    }

    private boolean isPartition(Relation relation, int xid) {
        return session.call("read the catalog", () -> {
            awaitVisible(xid);
            return session.holds(
                    "SELECT EXISTS (SELECT FROM pg_class WHERE oid = ?::oid AND relispartition)", relation.oid());
        });
    }

    /** A partition that is unused may be newer than the TRUNCATE, and has no rows to miss. */
    void requireWhollyTruncated(TablePlan table, List<Long> truncated) {
        for (Subject subject : facts.keySet()) {
            if (subject.kind() == Kind.STORAGE
                    && subject.table() == table.id()
                    && !truncated.contains(subject.oid())
                    && !facts.containsKey(new Subject(Kind.UNUSED, table.id(), subject.oid()))) {
                throw schemaChanged(subject, "some of its partitions were truncated without the others");
            }
        }
    }

    /** The stream described a table of ours, and then gave its row under another's name. */
    PenstockException publishedThroughRoot(TablePlan table) {
        return ScopeDefinition.schemaChanged(
                table.name(), "it was attached to another table, as whose rows the publication sends its own");
    }

    /** A commit is streamed before it is visible, and with it whatever it did to the catalog. A standby streams what it has applied. */
    private void awaitVisible(int xid) throws SQLException {
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        while (!snapshot(session).sees(xid)) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read the catalog of %s: a transaction is in the log but still not visible. Check the source's synchronous standbys."
                                .formatted(session.endpoint()));
            }
        }
    }

    /** An owner may take away one way in which a table is published, if another has held all along. */
    private void requireStillPublished(Subject lost, SortedMap<Subject, String> now) {
        if (facts.entrySet().stream()
                .noneMatch(old -> old.getKey().kind() == Kind.PUBLISHED
                        && old.getKey().table() == lost.table()
                        && old.getValue().equals(now.get(old.getKey())))) {
            throw changed(lost, "");
        }
    }

    private void readColumns(SortedMap<Subject, String> now) throws SQLException {
        PostgresTypes types = new PostgresTypes(session);
        for (TablePlan table : scope.tables()) {
            if (!columns.knows(table) || !factsOf(table, now).equals(factsOf(table, facts))) {
                columns.read(session, types, table, CatalogFacts.widthOf(table.id(), now));
            }
        }
    }

    private static List<Map.Entry<Subject, String>> factsOf(TablePlan table, SortedMap<Subject, String> all) {
        return all.entrySet().stream()
                .filter(fact -> fact.getKey().table() == table.id())
                .toList();
    }

    /** The log names columns and does not number them, so one that was dropped in between could pass for a new one. */
    private void requireOnlyEmptyNewColumns(Subject subject, String before, SortedMap<Subject, String> read)
            throws SQLException {
        String added = read.get(new Subject(Kind.NEW_COLUMNS, subject.table(), 0));
        if (added == null || !before.equals(read.get(new Subject(Kind.OLD_COLUMNS, subject.table(), 0)))) {
            throw changed(subject, before);
        }
        long width = CatalogFacts.widthOf(subject.table(), facts);
        String[] countAndLast = added.split(" ", -1);
        if (width + Long.parseLong(countAndLast[0]) != Long.parseLong(countAndLast[1])) {
            throw schemaChanged(subject, "a column was added and dropped, and then another was added");
        }
        if (session.holds(
                HAS_STORED_DEFAULT,
                PostgresSql.quote(scope.table(subject.table()).name()),
                width)) {
            throw schemaChanged(subject, "a column with a default was added");
        }
    }

    private Optional<TablePlan> tableOf(Relation relation) {
        return scope.tables().stream()
                .filter(table -> facts.containsKey(new Subject(Kind.MEMBER, table.id(), relation.oid())))
                .findFirst();
    }

    /**
     * A new file alone is TRUNCATE or VACUUM FULL, and a new version of a column alone is a default or a grant. Both
     * together are ALTER … USING, which gives rows new values; or VACUUM FULL writing out a column's stored default,
     * which leaves the rows as old as they were.
     */
    private boolean isHarmlessStorageChange(Subject subject, String before, @Nullable String after)
            throws SQLException {
        if (subject.kind() != Kind.STORAGE || after == null) {
            return false;
        }
        List<String> old = List.of(before.split(",", -1));
        List<String> now = List.of(after.split(",", -1));
        // Postgres lets a table be unlogged for a while unless a publication lists it by name.
        if (!old.get(0).equals(now.get(0))
                && !facts.containsKey(new Subject(Kind.PUBLISHED, subject.table(), 0))
                && DdlTraces.isRewritten(session, subject.oid())) {
            return false;
        }
        if (old.size() != now.size()) {
            // A default that is computed for each row leaves no trace but the new file.
            return old.size() < now.size() && old.get(0).equals(now.get(0));
        }
        List<Integer> touched = IntStream.range(1, old.size())
                .filter(index -> !old.get(index).equals(now.get(index)))
                .boxed()
                .toList();
        if (old.get(0).equals(now.get(0)) || touched.isEmpty()) {
            return true;
        }
        String relation = session.text("SELECT ?::oid::regclass::text", subject.oid());
        String firstRowIsOlder =
                "SELECT coalesce((SELECT age(xmin) > age(?::xid) FROM ONLY %s LIMIT 1), true)".formatted(relation);
        for (int index : touched) {
            if (!old.get(index).endsWith(":missing")
                    || !session.holds(firstRowIsOlder, now.get(index).split(":", -1)[1])) {
                return false;
            }
        }
        return true;
    }

    private PenstockException changed(Subject subject, String before) {
        return switch (subject.kind()) {
            case MEMBER ->
                schemaChanged(
                        subject,
                        before.equals(ROOT_LINK)
                                ? "it was dropped, renamed or replaced"
                                : "one of its partitions was dropped or detached");
            case COLUMNS, WIDTH, OLD_COLUMNS, NEW_COLUMNS ->
                schemaChanged(subject, "a column was dropped, renamed, retyped or given another collation");
            case KEY -> schemaChanged(subject, "its key is no longer unique and NOT NULL");
            case STORAGE, UNUSED -> schemaChanged(subject, "ALTER TABLE rewrote its rows");
            case LABEL -> schemaChanged(subject, "a value of an enum that it uses was renamed");
            case FIELDS -> schemaChanged(subject, "a composite type that it uses was altered");
            case PUBLISHED, WITHHELD ->
                new PenstockException(
                                ErrorCode.PUBLICATION_MISMATCH,
                                "Cannot go on: the publication %s was altered, dropped or exchanged, so it may have withheld changes to %s. %s"
                                        .formatted(
                                                publication,
                                                scope.table(subject.table()).name(),
                                                PenstockException.START_OVER))
                        .outdating(
                                scope.table(subject.table()).name(), "the publication may have withheld changes to it");
        };
    }

    private PenstockException schemaChanged(Subject subject, String evidence) {
        return ScopeDefinition.schemaChanged(scope.table(subject.table()).name(), evidence);
    }
}
