package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.postgres.catalog.CatalogComparison;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.catalog.CatalogMark;
import io.penstock.sources.postgres.catalog.Publication;
import io.penstock.sources.postgres.log.PgOutputDecoder.Relation;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * Postgres sends no DDL, and some DDL changes rows without any event. So we compare the catalog with what it said
 * last, across restarts too.
 */
final class CatalogWatch {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);

    /** A migration can go on while we look. */
    private static final int MAX_LOOKS = 20;

    private static final String OWN_GENERATION = """
            SELECT a.attname FROM pg_attribute a JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
            WHERE a.attrelid = ?::oid AND a.attgenerated <> '' AND NOT EXISTS (
              SELECT FROM pg_attribute root JOIN pg_attrdef e ON e.adrelid = root.attrelid AND e.adnum = root.attnum
              WHERE root.attrelid = to_regclass(?) AND root.attname = a.attname AND root.attgenerated <> ''
                AND pg_get_expr(e.adbin, e.adrelid) = pg_get_expr(d.adbin, d.adrelid))
            """;

    private final Session session;
    private final Scope scope;
    private final String publication;
    private final ColumnTracker columns = new ColumnTracker();
    private final StructureWatch structure;
    private final CatalogMark mark;
    private SortedMap<Subject, String> facts;
    private String notes = "";
    private Visibility lastLook;
    // These are kept apart from the facts, since every commit asks.
    private List<Subject> unexplained = List.of();
    private List<Subject> earlier = List.of();
    private final Map<Long, Long> tablesByMember = new HashMap<>();

    CatalogWatch(Session session, Scope scope, Publication publication, String notes) throws SQLException {
        this.session = session;
        this.scope = scope;
        this.structure = new StructureWatch(session);
        this.mark = new CatalogMark(session, scope);
        this.publication = publication.name();
        this.facts = CatalogFacts.parse(notes, scope);
        noteFacts();
        this.lastLook = Visibility.now(session);
        check();
    }

    String notes() {
        return notes;
    }

    StructureWatch structure() {
        return structure;
    }

    ColumnTracker columns() {
        return columns;
    }

    /** Throws a problem for each table that is outdated. */
    void check() throws SQLException {
        Visibility now = Visibility.now(session);
        if (mark.isUnchanged(now)) {
            lastLook = now;
        } else {
            lookUntilSettled();
        }
        structure.lookIfDue(lastLook);
    }

    private void lookUntilSettled() throws SQLException {
        for (int looks = 1; !look(); looks++) {
            if (looks == MAX_LOOKS) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read the catalog of %s yet: its tables are being altered."
                                .formatted(session.endpoint()));
            }
        }
    }

    /** Returns false, with nothing taken in, if DDL has come between its queries. */
    private boolean look() throws SQLException {
        lastLook = Visibility.now(session);
        CatalogComparison comparison = new CatalogComparison(session, scope, publication, facts);
        long startNanos = System.nanoTime();
        SortedMap<Subject, String> now = comparison.todayDespiteAlterations();
        mark.noteRead(Duration.ofNanos(System.nanoTime() - startNanos));
        if (now.equals(facts) && scope.tables().stream().allMatch(columns::knows)) {
            return true;
        }
        ColumnReading reading = new ColumnReading(session, columns, facts, now);
        for (TablePlan table : scope.tables()) {
            if (!columns.knows(table) || !factsOf(table, now).equals(factsOf(table, facts))) {
                reading.read(table, comparison.altered().get(table.id()));
            }
        }
        if (reading.hasAlterations() && !reading.agreesWith(CatalogFacts.read(session, scope, publication, facts))) {
            return false;
        }
        facts = reading.takeIn();
        noteFacts();
        structure.look(lastLook);
        return true;
    }

    /** Returns whether the last look was clean, and came after the log had got this far. */
    boolean confirms(long lsn) {
        return lsn <= lastLook.readableLsn() && unexplained.isEmpty();
    }

    boolean hasSeen(int xid, long commitLsn) {
        return lastLook.sees(xid, commitLsn);
    }

    /** Returns whether an alteration waits for nothing but a commit after this position. */
    boolean isAlteredAt(long lsn) {
        return earlier.stream().anyMatch(table -> EarlierColumns.lsnIn(requireNonNull(facts.get(table))) <= lsn);
    }

    /** The log's older rows are given an altered table's new columns, so until this position they are not as the source had them. */
    Position alterationHorizon() {
        return session.call("read the log's position", () -> PostgresPosition.now(session));
    }

    /** Every transaction up to the LSN has been read. */
    void reached(long lsn) {
        for (Subject table : earlier) {
            if (EarlierColumns.lsnIn(requireNonNull(facts.get(table))) < lsn) {
                facts.keySet().removeIf(subject -> subject.kind() == Kind.EARLIER && subject.table() == table.table());
                noteFacts();
            }
        }
        for (Subject subject : unexplained) {
            if (Long.parseLong(requireNonNull(facts.get(subject))) <= lsn) {
                throw schemaChanged(
                        subject, "it or one of its partitions has a new file, and may have been unlogged for a while");
            }
        }
    }

    private void noteFacts() {
        notes = CatalogFacts.format(facts);
        tablesByMember.clear();
        facts.keySet().stream()
                .filter(subject -> subject.kind() == Kind.MEMBER && scope.has(subject.table()))
                .forEach(subject -> tablesByMember.putIfAbsent(subject.oid(), subject.table()));
        unexplained = facts.keySet().stream()
                .filter(subject -> subject.kind() == Kind.UNEXPLAINED)
                .toList();
        earlier = facts.keySet().stream()
                .filter(subject -> subject.equals(EarlierColumns.subjectOf(subject.table())))
                .toList();
    }

    /** Checks again, unless the last look saw the transaction, and so whatever was done to the catalog before it. */
    void checkAfter(int xid, long commitLsn) {
        if (!hasSeen(xid, commitLsn)) {
            session.run("read the catalog", () -> {
                awaitVisible(xid, commitLsn);
                check();
            });
        }
    }

    /**
     * The result is empty for a table that we do not follow: one that is awaited, has left, or is only in an owner's publication.
     * The xid and the LSN are of the transaction that the message came in.
     */
    Optional<RelationLayout> layoutOf(Relation relation, int xid, long commitLsn) {
        // Only a partition can have become ours since the last look, and an owner's publication may have thousands of
        // tables.
        if (!hasSeen(xid, commitLsn) && (tableOf(relation).isPresent() || isPartition(relation, xid, commitLsn))) {
            checkAfter(xid, commitLsn);
        }
        return tableOf(relation).map(table -> {
            session.run("read the catalog", () -> structure.lookAfter(xid, commitLsn, lastLook));
            Relation today = session.call("read the catalog", () -> asToday(table, relation));
            if (RelationLayout.hasUnknownColumns(columns.of(table).plan(), today)) {
                // The columns are new, or have been dropped again.
                columns.meet(table, today);
            }
            RelationLayout layout = new RelationLayout(columns.of(table), today, ownGeneration(table, relation));
            if (facts.remove(new Subject(Kind.UNUSED, table.id(), relation.oid())) != null) {
                noteFacts();
            }
            return layout;
        });
    }

    private Relation asToday(TablePlan table, Relation relation) throws SQLException {
        for (int looks = 0; looks < MAX_LOOKS; looks++) {
            Optional<Relation> today = facts.containsKey(EarlierColumns.subjectOf(table.id()))
                    ? new EarlierColumns(session, facts, columns.of(table)).asToday(relation)
                    : Optional.of(relation);
            if (today.isPresent()) {
                return today.get();
            }
            lookUntilSettled();
        }
        throw ScopeDefinition.schemaChanged(table.name(), CatalogComparison.ALTERED);
    }

    /** Returns the columns that a partition generates in another way than its table. */
    private List<String> ownGeneration(TablePlan table, Relation relation) {
        return relation.name().equals(table.name())
                ? List.of()
                : session.call(
                        "read the catalog",
                        () -> session.texts(OWN_GENERATION, relation.oid(), PostgresSql.quote(table.name())));
    }

    private boolean isPartition(Relation relation, int xid, long commitLsn) {
        return session.call("read the catalog", () -> {
            awaitVisible(xid, commitLsn);
            return session.holds(
                    "SELECT EXISTS (SELECT FROM pg_class WHERE oid = ?::oid AND relispartition)", relation.oid());
        });
    }

    /** The TRUNCATE explains their new files. A partition that is unused may be newer than it, and has no rows to miss. */
    void requireWhollyTruncated(TablePlan table, List<Long> truncated) {
        for (Subject subject : facts.keySet()) {
            if (subject.kind() == Kind.STORAGE
                    && subject.table() == table.id()
                    && !truncated.contains(subject.oid())
                    && !facts.containsKey(new Subject(Kind.UNUSED, table.id(), subject.oid()))) {
                throw schemaChanged(subject, "some of its partitions were truncated without the others");
            }
        }
        if (facts.keySet()
                .removeIf(subject -> subject.kind() == Kind.UNEXPLAINED && truncated.contains(subject.oid()))) {
            noteFacts();
        }
    }

    /** The stream described a table of ours, and then gave its row under another's name. */
    PenstockException publishedThroughRoot(TablePlan table) {
        return ScopeDefinition.schemaChanged(
                table.name(), "it was attached to another table, as whose rows the publication sends its own");
    }

    /** A commit is streamed before it is visible, and with it whatever it did to the catalog. A standby streams what it has applied. */
    private void awaitVisible(int xid, long commitLsn) throws SQLException {
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        while (!Visibility.now(session).sees(xid, commitLsn)) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read the catalog of %s: a transaction is in the log but still not visible. Check the source's synchronous standbys."
                                .formatted(session.endpoint()));
            }
        }
    }

    private static List<Map.Entry<Subject, String>> factsOf(TablePlan table, SortedMap<Subject, String> all) {
        return Stream.of(Kind.values())
                .flatMap(kind -> all
                        .subMap(
                                new Subject(kind, table.id(), Long.MIN_VALUE),
                                new Subject(kind, table.id(), Long.MAX_VALUE))
                        .entrySet()
                        .stream())
                .toList();
    }

    private Optional<TablePlan> tableOf(Relation relation) {
        return Optional.ofNullable(tablesByMember.get(relation.oid())).map(scope::table);
    }

    private PenstockException schemaChanged(Subject subject, String evidence) {
        return ScopeDefinition.schemaChanged(scope.table(subject.table()).name(), evidence);
    }
}
