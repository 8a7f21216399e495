package io.penstock.sources.postgres.catalog;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.table.ForeignStorage;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One look at the catalog. It calls a table outdated at any difference from the earlier facts that could make the target wrong. A new
 * column that holds NULL in every row is no such difference. Nor is other DDL on columns that has written no row, which it only notes.
 */
public final class CatalogComparison {
    public static final String ALTERED = "a column was dropped, renamed, retyped or given another collation";
    static final String ROOT_LINK = "-";

    private static final String HAS_STORED_DEFAULT = """
            SELECT EXISTS (SELECT FROM pg_attribute a JOIN pg_attribute root USING (attname)
                WHERE root.attrelid = ?::regclass AND root.attnum > ? AND a.atthasmissing
                  AND a.attrelid IN (SELECT root.attrelid UNION SELECT relid FROM pg_partition_tree(root.attrelid)))
            """;

    private final Session session;
    private final Scope scope;
    private final String publication;
    private final SortedMap<Subject, String> facts;
    private final Map<Long, String> altered = new LinkedHashMap<>();

    public CatalogComparison(Session session, Scope scope, String publication, SortedMap<Subject, String> earlier) {
        this.session = session;
        this.scope = scope;
        this.publication = publication;
        this.facts = earlier;
    }

    /** Returns the facts to go on from. It throws a problem for each table that is outdated, or whose columns have been altered. */
    public SortedMap<Subject, String> today() throws SQLException {
        SortedMap<Subject, String> now = todayDespiteAlterations();
        Findings findings = new Findings();
        altered.forEach((table, reason) -> findings.problem(
                ScopeDefinition.schemaChanged(scope.table(table).name(), reason)));
        findings.throwAllProblems();
        return now;
    }

    /**
     * Returns, after {@link #todayDespiteAlterations}, the tables that have kept their files through DDL on their columns, each with
     * what that was.
     */
    public Map<Long, String> altered() {
        return altered;
    }

    /** Acts like {@link #today}, for a caller that finds out what has become of the {@link #altered} tables' columns. */
    public SortedMap<Subject, String> todayDespiteAlterations() throws SQLException {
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
                String cause = altered.get(subject.table());
                outdated.put(subject.table(), cause == null ? e : schemaChanged(subject, cause));
            }
        }
        ForeignStorage.among(
                        session, scope.tables().stream().map(TablePlan::name).toList())
                .forEach((table, evidence) ->
                        outdated.putIfAbsent(table.id(), ScopeDefinition.schemaChanged(table, evidence)));
        Findings findings = new Findings();
        outdated.values().forEach(findings::problem);
        findings.throwAllProblems();
        return now;
    }

    private void compare(Subject subject, SortedMap<Subject, String> read, SortedMap<Subject, String> now)
            throws SQLException {
        String old = facts.get(subject);
        String value = now.get(subject);
        if (subject.kind() == Kind.FILTER) {
            compareFilter(subject, now);
        } else if (subject.kind() == Kind.STORAGE && value != null && !isPublishedThroughout(subject, now)) {
            throw schemaChanged(
                    subject,
                    "it has a new partition, which is published only once it has been found to have a replica identity");
        } else if (old == null) {
            takeIn(subject, now);
        } else if (subject.kind() == Kind.UNUSED
                || subject.kind() == Kind.UNEXPLAINED
                || subject.kind() == Kind.EARLIER) {
            now.putIfAbsent(subject, old);
        } else if (altered.containsKey(subject.table())
                && subject.kind() == Kind.STORAGE
                && value != null
                && !fileOf(old).equals(fileOf(value))) {
            throw changed(subject, old);
        } else if (subject.kind() == Kind.COLUMNS && !old.equals(value)) {
            compareColumns(subject, old, read);
        } else if ((subject.kind() == Kind.PUBLISHED || subject.kind() == Kind.PUBLISHED_PARTITION)
                && !old.equals(value)) {
            requireStillPublished(subject, now);
        } else if (subject.kind() != Kind.WIDTH
                && subject.kind() != Kind.TOAST
                && !old.equals(value)
                && !isOfDroppedColumn(subject, value)
                && !isHarmlessStorageChange(subject, old, value)) {
            throw changed(subject, old);
        } else if (subject.kind() == Kind.STORAGE && !fileOf(old).equals(fileOf(requireNonNull(value)))) {
            requireLoggedThroughout(subject, now);
        }
    }

    /** Filters come and go with the scopes, and an edited one has its table copied again anyway. */
    private void compareFilter(Subject subject, SortedMap<Subject, String> now) {
        String old = facts.get(subject);
        String value = now.get(subject);
        if (value != null) {
            String meaning = FilterFacts.withoutVersions(value);
            if (old != null && !old.equals(value) && !old.equals(meaning)) {
                throw changed(subject, old);
            }
            now.put(subject, meaning);
        }
    }

    /**
     * Postgres lets a relation be unlogged for a while, unless a publication lists that very one. SET LOGGED gives it another table for
     * its large values, which TRUNCATE and VACUUM FULL do not. Where it has none, its rows or the log must account for the new file.
     */
    private void requireLoggedThroughout(Subject subject, SortedMap<Subject, String> now) throws SQLException {
        if (facts.containsKey(new Subject(Kind.PUBLISHED, subject.table(), 0))
                && ROOT_LINK.equals(facts.get(new Subject(Kind.MEMBER, subject.table(), subject.oid())))) {
            return;
        }
        Subject toast = new Subject(Kind.TOAST, subject.table(), subject.oid());
        String old = facts.get(toast);
        DdlTraces.Rows rows = old == null
                ? DdlTraces.rowsInNewFile(session, subject.oid())
                : old.equals(now.get(toast)) ? DdlTraces.Rows.KEPT : DdlTraces.Rows.REWRITTEN;
        if (rows == DdlTraces.Rows.REWRITTEN) {
            throw changed(subject, "");
        } else if (rows == DdlTraces.Rows.UNKNOWN) {
            now.put(
                    new Subject(Kind.UNEXPLAINED, subject.table(), subject.oid()),
                    String.valueOf(PostgresPosition.now(session).lsn()));
        }
    }

    public static String fileOf(String storage) {
        return storage.split(",", -1)[0];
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
                                : "a table was attached to it, or a new partition was unlogged or rewritten, so the log may lack its rows");
            }
            now.put(new Subject(Kind.UNUSED, subject.table(), subject.oid()), "-");
        }
    }

    /** Returns false for a partition that was not listed at the last look, unless its table is published whole. */
    private boolean isPublishedThroughout(Subject storage, SortedMap<Subject, String> now) {
        long table = storage.table();
        return ROOT_LINK.equals(now.get(new Subject(Kind.MEMBER, table, storage.oid())))
                || facts.containsKey(new Subject(Kind.PUBLISHED_PARTITION, table, storage.oid()))
                || !facts.subMap(
                                new Subject(Kind.PUBLISHED, table, 0),
                                new Subject(Kind.PUBLISHED, table, Long.MAX_VALUE))
                        .isEmpty();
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

    /** The log names columns and does not number them, so one that was added and dropped in between could pass for another. */
    private void compareColumns(Subject subject, String before, SortedMap<Subject, String> read) throws SQLException {
        long width = CatalogFacts.widthOf(subject.table(), facts);
        String[] countAndLast = read.getOrDefault(new Subject(Kind.NEW_COLUMNS, subject.table(), 0), "0 " + width)
                .split(" ", -1);
        long last = width + Long.parseLong(countAndLast[0]);
        if (!before.equals(read.get(new Subject(Kind.OLD_COLUMNS, subject.table(), 0)))) {
            altered.put(subject.table(), ALTERED);
        } else if (last != Long.parseLong(countAndLast[1])) {
            throw schemaChanged(subject, "a column was added and dropped, and then another was added");
        } else if (session.holds(
                HAS_STORED_DEFAULT,
                PostgresSql.quote(scope.table(subject.table()).name()),
                width)) {
            altered.put(subject.table(), "a column with a default was added");
        }
        if (altered.containsKey(subject.table()) && last != CatalogFacts.widthOf(subject.table(), read)) {
            throw changed(subject, before);
        }
    }

    /** A type goes out of use with its last column. */
    private boolean isOfDroppedColumn(Subject subject, @Nullable String after) {
        return after == null
                && Set.of(Kind.LABEL, Kind.FIELDS, Kind.TYPE_NAMES).contains(subject.kind())
                && altered.containsKey(subject.table());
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
        if (old.size() != now.size()) {
            // A default that is computed for each row leaves no trace but the new file.
            return old.get(0).equals(now.get(0));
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
            case COLUMNS, WIDTH, OLD_COLUMNS, NEW_COLUMNS, EARLIER -> schemaChanged(subject, ALTERED);
            case KEY -> schemaChanged(subject, "its key is no longer unique and NOT NULL");
            case FILTER -> schemaChanged(subject, "a function or a setting that its filter depends on has changed");
            case STORAGE, TOAST, UNUSED, UNEXPLAINED -> schemaChanged(subject, "ALTER TABLE rewrote its rows");
            case LABEL -> schemaChanged(subject, "a value of an enum that it uses was renamed");
            case FIELDS -> schemaChanged(subject, "a composite type that it uses was altered");
            case TYPE_NAMES -> schemaChanged(subject, "a type that it uses, or a field of that, was renamed");
            case PUBLISHED, PUBLISHED_PARTITION, WITHHELD ->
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
