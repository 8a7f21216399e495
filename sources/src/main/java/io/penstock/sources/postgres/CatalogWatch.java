package io.penstock.sources.postgres;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.postgres.CatalogFacts.Kind;
import io.penstock.sources.postgres.CatalogFacts.Subject;
import io.penstock.sources.postgres.PgOutputDecoder.Relation;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Postgres sends no DDL, and some DDL changes rows without any event. So we compare the catalog with what it said
 * last, across restarts too, and stop at any difference that could make the target wrong.
 */
final class CatalogWatch {
    private static final String ROOT_LINK = "-";

    // ATTACH rewrites the catalog row of every column. PARTITION OF writes them once, in one command with the system
    // columns'.
    private static final String BORN_AS_PARTITION = """
            SELECT EXISTS (SELECT FROM pg_class c, pg_attribute a, pg_attribute s
                WHERE c.oid = ?::oid AND c.relispartition AND c.relkind IN ('r', 'p') AND c.relpersistence = 'p'
                  AND a.attrelid = c.oid AND a.attnum > 0 AND s.attrelid = c.oid AND s.attname = 'ctid'
                  AND a.xmin = s.xmin AND a.cmin = s.cmin)
            """;

    private final Session session;
    private final Scope scope;
    private final String publication;
    private final Map<TablePlan, List<PostgresCatalog.Attribute>> attributes = new HashMap<>();
    private SortedMap<Subject, String> facts;
    private String notes;

    CatalogWatch(Session session, Scope scope, String publication, String notes) throws SQLException {
        this.session = session;
        this.scope = scope;
        this.publication = publication;
        this.facts = CatalogFacts.parse(notes);
        this.notes = notes;
        check();
        for (TablePlan table : scope.tables()) {
            long oid = PostgresCatalog.findOid(session, table.name()).orElse(0L);
            List<PostgresCatalog.Attribute> now = PostgresCatalog.attributes(session, oid);
            List<Column> columns =
                    now.stream().map(PostgresCatalog.Attribute::column).toList();
            if (columns.size() != table.source().columns().size()
                    || !new TableSchema(table.name(), columns, table.source().key())
                            .digest()
                            .equals(table.source().digest())) {
                throw ScopeDefinition.schemaChanged(table.name(), "its columns have changed since the job started");
            }
            attributes.put(table, now);
        }
    }

    static String firstNotes(Session session, Scope scope, String publication) throws SQLException {
        return CatalogFacts.format(CatalogFacts.read(session, scope, publication));
    }

    String notes() {
        return notes;
    }

    void check() throws SQLException {
        SortedMap<Subject, String> now = CatalogFacts.read(session, scope, publication);
        for (Map.Entry<Subject, String> old : facts.entrySet()) {
            Subject subject = old.getKey();
            String value = now.get(subject);
            if (subject.kind() == Kind.UNUSED) {
                now.put(subject, old.getValue());
            } else if (!old.getValue().equals(value) && !isHarmlessStorageChange(subject, old.getValue(), value)) {
                throw changed(subject, old.getValue());
            }
        }
        for (Subject subject : List.copyOf(now.keySet())) {
            if (subject.kind() == Kind.MEMBER && !facts.containsKey(subject)) {
                if (!session.holds(BORN_AS_PARTITION, subject.oid())) {
                    throw schemaChanged(subject, "a table was attached to it, whose rows the log does not have");
                }
                now.put(new Subject(Kind.UNUSED, subject.table(), subject.oid()), "-");
            }
        }
        if (!now.equals(facts)) {
            facts = now;
            notes = CatalogFacts.format(now);
        }
    }

    RelationLayout layoutOf(Relation relation) {
        if (tableOf(relation).isEmpty()) {
            checkNow();
        }
        TablePlan table = tableOf(relation)
                .orElseThrow(() -> ScopeDefinition.schemaChanged(
                        "the publication " + publication,
                        "it has changes to %s, which is not, or no longer, one of the pipeline's tables or partitions"
                                .formatted(relation.name())));
        RelationLayout layout = new RelationLayout(table, requireNonNull(attributes.get(table)), relation);
        if (layout.hasUnknownColumns()) {
            // This passes only if they have been dropped again.
            checkNow();
        }
        if (facts.remove(new Subject(Kind.UNUSED, table.id(), relation.oid())) != null) {
            notes = CatalogFacts.format(facts);
        }
        return layout;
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

    private void checkNow() {
        session.run("read the catalog", this::check);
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
        if (old.size() != now.size()) {
            return false;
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
            case COLUMNS ->
                schemaChanged(subject, "a column was added, dropped, renamed, retyped or given another collation");
            case KEY -> schemaChanged(subject, "its key is no longer unique and NOT NULL");
            case STORAGE, UNUSED -> schemaChanged(subject, "ALTER TABLE rewrote its rows");
            case LABEL -> schemaChanged(subject, "a value of an enum that it uses was renamed");
            case FIELDS -> schemaChanged(subject, "a composite type that it uses was altered");
            case PUBLISHED ->
                new PenstockException(
                        ErrorCode.PUBLICATION_MISMATCH,
                        "Cannot go on: the publication %s was altered or dropped, so it may have withheld changes to %s. %s"
                                .formatted(
                                        publication,
                                        scope.table(subject.table()).name(),
                                        PenstockException.START_OVER));
        };
    }

    private PenstockException schemaChanged(Subject subject, String evidence) {
        return ScopeDefinition.schemaChanged(scope.table(subject.table()).name(), evidence);
    }
}
