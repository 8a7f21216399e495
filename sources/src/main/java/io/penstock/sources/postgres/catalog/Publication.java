package io.penstock.sources.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.table.FullIdentity;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The pipeline's publication. Ours has no row filter or column list, since those can make the application's own updates
 * fail, and its partitions publish under their own names: through the root, a partition's TRUNCATE is never sent. One that
 * the tables' owner made may have more tables, must hide nothing of ours, and is never changed.
 */
public final class Publication {
    private static final String COMMENT = "Made by Penstock, which stops if it is changed.";

    private static final int MAX_NAME_BYTES = 63;

    private static final String FIND = """
            SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate,
              (SELECT count(*) FROM pg_publication_rel WHERE prpubid = p.oid),
              obj_description(p.oid, 'pg_publication') IS NOT DISTINCT FROM ?, pg_has_role(pubowner, 'USAGE') AND NOT pg_is_in_recovery()
            FROM pg_publication p WHERE pubname = ?
            """;

    private static final String UNWANTED = """
        SELECT 'ONLY ' || prrelid::regclass FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
        WHERE pubname = ? AND NOT EXISTS (SELECT FROM unnest(?::text[]) AS wanted WHERE to_regclass(wanted) = prrelid)
        """;

    private record Existing(boolean everyKindOfChange, long listed, boolean ours, boolean mayDrop) {}

    private final Session session;
    private final String ownName;
    private final String name;

    /** The pipeline's own name counts unless the URL gives another. */
    public Publication(Session session, String ownName) {
        String given = session.endpoint().parameters().get("publication");
        if (given != null && (given.isEmpty() || given.getBytes(UTF_8).length > MAX_NAME_BYTES)) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot read the source's publication. Give its name, of 1 to %d bytes.".formatted(MAX_NAME_BYTES));
        }
        this.session = session;
        this.ownName = ownName;
        this.name = given == null ? ownName : given;
    }

    public String name() {
        return name;
    }

    /** Refuses what {@link #ensure} could not do. Returns whether it would create the publication. */
    public boolean check(Scope scope) throws SQLException {
        Existing existing = find().orElse(null);
        if (existing != null) {
            Optional<PenstockException> flaw = flaw(existing, scope);
            if (flaw.isEmpty()) {
                return false;
            } else if (!(existing.ours() && existing.mayDrop())) {
                throw flaw.get();
            }
        } else if (!name.equals(ownName)) {
            throw PenstockException.fixable(
                    ErrorCode.PUBLICATION_MISMATCH,
                    "Cannot use the publication %s: %s has none of exactly that name. Correct the name, or have the tables' owner make it."
                            .formatted(name, session.endpoint()),
                    createSql(name, scope));
        }
        if (Standby.is(session)) {
            throw PenstockException.fixable(
                    ErrorCode.PUBLICATION_MISMATCH,
                    "Cannot create the publication %s: %s is a standby. The tables' owner must make it beforehand, on the primary."
                            .formatted(name, session.endpoint()),
                    createSql(name, scope));
        }
        if (!session.holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
            throw cannotCreate(scope, "lacks CREATE on the database");
        }
        for (TablePlan table : scope.tables()) {
            if (!owns(table)) {
                throw cannotCreate(scope, "does not own " + table.name());
            }
        }
        return true;
    }

    /** Returns the first notes on the catalog, from which on every change to the publication is noticed. */
    public String ensure(Scope scope) throws SQLException {
        if (check(scope)) {
            session.execute("DROP PUBLICATION IF EXISTS %1$s; %2$s COMMENT ON PUBLICATION %1$s IS %3$s"
                    .formatted(name, createSql(name, scope), PostgresSql.literal(COMMENT)));
        }
        String notes = CatalogFacts.firstNotes(session, scope, name);
        // Its owner may have changed it between the check and the notes.
        if (check(scope)) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot start yet: the publication %s was changed just now. Run again.".formatted(name));
        }
        return notes;
    }

    /** Returns the scope's tables that the publication lacks, and refuses what {@link #follow} could not do. */
    public List<TablePlan> toAdd(Scope scope) throws SQLException {
        Existing existing = find().orElseThrow(() -> new PenstockException(
                ErrorCode.PUBLICATION_MISMATCH,
                "Cannot go on: the publication %s was dropped. %s".formatted(name, PenstockException.START_OVER)));
        List<TablePlan> missing = missing(facts(scope.tables()), scope);
        boolean mayAdd = existing.ours() && existing.mayDrop();
        Optional<PenstockException> flaw =
                hiding(existing, mayAdd ? scope.only(table -> !missing.contains(table)) : scope);
        if (flaw.isPresent()) {
            throw flaw.get();
        }
        for (TablePlan table : missing) {
            if (!owns(table)) {
                throw lacking(missing);
            }
        }
        if (wouldFail(missing)) {
            throw lacking(missing);
        }
        return missing;
    }

    /** Gives our publication exactly the scope's tables, without touching those that it has. */
    public void follow(Scope scope) throws SQLException {
        List<TablePlan> missing = toAdd(scope);
        List<String> unlisted = unlisted(missing);
        if (!unlisted.isEmpty()) {
            try {
                session.execute("ALTER PUBLICATION %s ADD TABLE %s".formatted(name, listed(unlisted)));
            } catch (SQLException e) {
                throw TableSql.failure(session, missing.get(0), "a row", e);
            }
        }
        List<String> unwanted = find().filter(existing -> existing.ours() && existing.mayDrop())
                        .isEmpty()
                ? List.of()
                : session.texts(UNWANTED, name, relations(scope.tables()).toArray(String[]::new));
        if (!unwanted.isEmpty()) {
            session.execute("ALTER PUBLICATION %s DROP TABLE %s".formatted(name, String.join(", ", unwanted)));
        }
    }

    /**
     * Before the minor versions of May 2025, a transaction that was open as a table was added could leave the stream believing for
     * good that the table is unpublished. Putting it into any publication for a moment clears that, so call this once those
     * transactions have ended.
     */
    public void refreshStreams(Scope added) throws SQLException {
        if (!PostgresConnector.isBefore(session, Map.of(14, 18, 15, 13, 16, 9, 17, 5))
                || !session.holds(
                        "SELECT has_database_privilege(current_database(), 'CREATE') AND NOT pg_is_in_recovery()")) {
            return;
        }
        String passing = "penstock_" + UUID.randomUUID().toString().replace('-', '_');
        for (TablePlan table : added.tables()) {
            try {
                if (owns(table)) {
                    session.execute("CREATE PUBLICATION %1$s FOR TABLE %2$s WITH (publish = ''); DROP PUBLICATION %1$s"
                            .formatted(passing, listed(List.of(PostgresSql.quote(table.name())))));
                }
            } catch (SQLException e) {
                throw TableSql.failure(session, table, "a row", e);
            }
        }
    }

    /** Says what it did, if there was a publication. */
    public Optional<String> drop() throws SQLException {
        Existing existing = find().orElse(null);
        if (existing == null) {
            return Optional.empty();
        } else if (!existing.ours()) {
            return Optional.of("Left the publication %s, which this pipeline did not make.".formatted(name));
        } else if (!existing.mayDrop()) {
            return Optional.of(
                    "Left the publication %1$s, which this role cannot drop here. Its owner can run, on the primary: DROP PUBLICATION %1$s;"
                            .formatted(name));
        }
        session.execute("DROP PUBLICATION " + name);
        return Optional.of("Dropped the publication " + name + ".");
    }

    private Optional<Existing> find() throws SQLException {
        return session.queryFirst(
                FIND,
                row -> new Existing(
                        row.getBoolean(1),
                        row.getLong(2),
                        row.getBoolean(3) && name.equals(ownName),
                        row.getBoolean(4)),
                COMMENT,
                name);
    }

    /** A table that has just been dropped is found missing later. */
    private boolean owns(TablePlan table) throws SQLException {
        return session.holds(
                "SELECT NOT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass(?) AND NOT pg_has_role(relowner, 'USAGE'))",
                PostgresSql.quote(table.name()));
    }

    private Optional<PenstockException> flaw(Existing existing, Scope scope) throws SQLException {
        Optional<PenstockException> hiding = hiding(existing, scope);
        return hiding.isEmpty()
                        && existing.ours()
                        && existing.listed() != relations(scope.tables()).size()
                ? Optional.of(unfit(scope, "does not list exactly the pipeline's tables"))
                : hiding;
    }

    /** Returns how the publication would keep changes to the scope's tables from us. */
    private Optional<PenstockException> hiding(Existing existing, Scope scope) throws SQLException {
        if (!existing.everyKindOfChange()) {
            return Optional.of(unfit(scope, "leaves out some kinds of change"));
        }
        SortedMap<Subject, String> facts = facts(scope.tables());
        for (Map.Entry<Subject, String> fact : facts.entrySet()) {
            if (fact.getKey().kind() == Kind.WITHHELD) {
                return Optional.of(unfit(
                        scope,
                        fact.getValue() + " "
                                + scope.table(fact.getKey().table()).name()));
            }
        }
        List<TablePlan> missing = missing(facts, scope);
        return missing.isEmpty() ? Optional.empty() : Optional.of(lacking(missing));
    }

    private SortedMap<Subject, String> facts(List<TablePlan> tables) throws SQLException {
        return CatalogFacts.read(session, new Scope("", tables), name, Map.of());
    }

    private List<String> relations(List<TablePlan> tables) throws SQLException {
        return new Listing(session, tables).relations(tables, Map.of());
    }

    private List<String> unlisted(List<TablePlan> missing) throws SQLException {
        return missing.isEmpty() ? List.of() : new Listing(session, missing).relations(missing, facts(missing));
    }

    private List<TablePlan> missing(SortedMap<Subject, String> facts, Scope scope) throws SQLException {
        Listing listing = new Listing(session, scope.tables());
        Set<Long> covered = facts.keySet().stream()
                .filter(subject -> subject.kind() == Kind.PUBLISHED)
                .map(Subject::table)
                .collect(Collectors.toSet());
        return scope.tables().stream()
                .filter(table -> !covered.contains(table.id()) && !listing.hasEveryPartition(table, facts))
                .toList();
    }

    private boolean wouldFail(List<TablePlan> added) throws SQLException {
        return FullIdentity.wouldFailIn(
                session, name, added.stream().map(TablePlan::name).toList());
    }

    private PenstockException lacking(List<TablePlan> missing) throws SQLException {
        return PenstockException.fixable(
                ErrorCode.PUBLICATION_MISMATCH,
                "Cannot use the publication %s: it lacks %s%s. Its owner can add what is missing."
                        .formatted(
                                name,
                                missing.get(0).name(),
                                missing.size() > 1 ? " and %d more".formatted(missing.size() - 1) : ""),
                (wouldFail(missing) ? FullIdentity.publishGenerated(sqlName(name)) : "")
                        + "ALTER PUBLICATION %s ADD TABLE %s;".formatted(sqlName(name), listed(unlisted(missing))));
    }

    /** A publication with a name of its own may have other subscribers, so the remedy leaves it as it is. */
    private PenstockException unfit(Scope scope, String evidence) throws SQLException {
        boolean another = !name.equals(ownName);
        return PenstockException.fixable(
                ErrorCode.PUBLICATION_MISMATCH,
                "Cannot use the publication %s: it %s. %s"
                        .formatted(
                                name,
                                evidence,
                                another
                                        ? "Take its name out of the pipeline file, and have the tables' owner make another."
                                        : "Its owner must make it again."),
                (another ? "" : "DROP PUBLICATION %s; ".formatted(name)) + createSql(ownName, scope));
    }

    private PenstockException cannotCreate(Scope scope, String evidence) throws SQLException {
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot create the publication %s: the role %s %s. The tables' owner can make it beforehand."
                        .formatted(name, session.endpoint().user(), evidence),
                createSql(name, scope));
    }

    private String createSql(String newName, Scope scope) throws SQLException {
        List<String> relations = relations(scope.tables());
        return "CREATE PUBLICATION %s%s%s;"
                .formatted(
                        sqlName(newName),
                        relations.isEmpty() ? "" : " FOR TABLE " + listed(relations),
                        FullIdentity.mindsGeneratedColumns(session)
                                ? " WITH (%s)".formatted(FullIdentity.PUBLISH_GENERATED)
                                : "");
    }

    private String sqlName(String any) {
        return any.equals(ownName) ? any : PostgresSql.quote(any);
    }

    private static String listed(List<String> relations) {
        return relations.stream().map(relation -> "ONLY " + relation).collect(joining(", "));
    }
}
