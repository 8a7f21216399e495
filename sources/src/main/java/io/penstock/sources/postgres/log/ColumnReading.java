package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogComparison;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.table.AlteredColumns;
import io.penstock.sources.postgres.table.TableColumns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the columns of the tables that one look at the catalog has found changed. Nothing is taken in until all have been read. */
final class ColumnReading {
    /** @param alteration null if the table has at most gained empty columns */
    private record Found(
            TablePlan before, TableColumns after, @Nullable Alteration alteration) {}

    private final Session session;
    private final PostgresTypes types;
    private final ColumnTracker tracker;
    private final SortedMap<Subject, String> earlier;
    private final SortedMap<Subject, String> now;
    private final List<Found> found = new ArrayList<>();
    private final Set<Long> doubted = new HashSet<>();
    private final Findings outdated = new Findings();

    ColumnReading(
            Session session, ColumnTracker tracker, SortedMap<Subject, String> earlier, SortedMap<Subject, String> now)
            throws SQLException {
        this.session = session;
        this.types = new PostgresTypes(session);
        this.tracker = tracker;
        this.earlier = earlier;
        this.now = now;
    }

    /** @param altered what the look has found to have been done to its columns; null if it has at most gained empty ones */
    void read(TablePlan table, @Nullable String altered) throws SQLException {
        try {
            Found columns = find(tracker.planOf(table), altered);
            found.add(columns);
            if (columns.alteration() != null) {
                doubted.add(table.id());
            }
        } catch (PenstockException e) {
            if (e.outdated() == null) {
                throw e;
            }
            outdated.problem(e);
            doubted.add(table.id());
        }
    }

    /** After an alteration, what was read counts only if it {@linkplain #agreesWith agrees} with a further look. */
    boolean hasAlterations() {
        return !doubted.isEmpty();
    }

    /** Returns whether no DDL has come to those tables since the look that this reading is for. */
    boolean agreesWith(SortedMap<Subject, String> later) {
        return Stream.concat(now.keySet().stream(), later.keySet().stream())
                .filter(subject -> doubted.contains(subject.table())
                        && Set.of(Kind.COLUMNS, Kind.WIDTH, Kind.STORAGE).contains(subject.kind()))
                .allMatch(subject -> Objects.equals(now.get(subject), later.get(subject)));
    }

    /** Returns the facts to go on from. Throws a problem for each table that is outdated. */
    SortedMap<Subject, String> takeIn() throws SQLException {
        outdated.throwAllProblems();
        SortedMap<Subject, String> facts = new TreeMap<>(now);
        for (Found table : found) {
            Alteration alteration = table.alteration();
            if (alteration == null) {
                tracker.grow(session, table.before(), table.after());
            } else {
                tracker.alter(table.after(), alteration);
                EarlierColumns.note(
                        table.before().id(),
                        settledWidthOf(table.before()),
                        PostgresPosition.now(session).lsn(),
                        earlier,
                        facts);
            }
        }
        return facts;
    }

    private Found find(TablePlan plan, @Nullable String altered) throws SQLException {
        List<Attribute> attributes = TableColumns.attributesOf(session, plan, CatalogFacts.widthOf(plan.id(), now));
        Map<Long, String> storage = storageOf(plan);
        if (attributes.stream().anyMatch(attribute -> attribute.number() > lastNumberOf(plan))
                && storage.entrySet().stream().anyMatch(relation -> mayHaveLostDefault(plan, relation))) {
            throw ScopeDefinition.schemaChanged(plan.name(), "a column was added, and its rows were written anew");
        }
        Alteration alteration = new AlteredColumns(session, plan, attributes, storage.keySet())
                .find(types)
                .orElse(null);
        if (alteration != null) {
            return new Found(plan, new TableColumns(alteration.applyTo(plan), attributes), alteration);
        } else if (altered != null) {
            throw ScopeDefinition.schemaChanged(plan.name(), altered);
        }
        return new Found(plan, TableColumns.grown(types, plan, attributes), null);
    }

    /** VACUUM FULL writes a column's stored default into the rows, and the catalog then forgets it. */
    private boolean mayHaveLostDefault(TablePlan plan, Map.Entry<Long, String> before) {
        String after = now.getOrDefault(new Subject(Kind.STORAGE, plan.id(), before.getKey()), "");
        return before.getValue().contains(":missing")
                && !CatalogComparison.fileOf(before.getValue()).equals(CatalogComparison.fileOf(after));
    }

    /** Returns each relation's storage as it was at the look before. */
    private Map<Long, String> storageOf(TablePlan plan) {
        Map<Long, String> storage = new HashMap<>();
        earlier.subMap(new Subject(Kind.STORAGE, plan.id(), 0), new Subject(Kind.STORAGE, plan.id(), Long.MAX_VALUE))
                .forEach((subject, value) -> storage.put(subject.oid(), value));
        return storage;
    }

    /** The look before may have seen empty columns that the log has yet to come to. */
    private long settledWidthOf(TablePlan plan) {
        boolean hasAll = storageOf(plan).values().stream()
                .allMatch(relation -> relation.split(",", -1).length - 1
                        == plan.source().columns().size());
        return hasAll ? CatalogFacts.widthOf(plan.id(), earlier) : lastNumberOf(plan);
    }

    /** Returns more than any column's number, for a plan that does not know its columns' numbers. */
    private static long lastNumberOf(TablePlan plan) {
        return plan.origins().columns().values().stream()
                .mapToLong(Long::parseLong)
                .max()
                .orElse(Long.MAX_VALUE);
    }
}
