package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.log.OlderRelation.Presence;
import io.penstock.sources.postgres.log.OlderRelation.Slot;
import io.penstock.sources.postgres.log.PgOutputDecoder.Relation;
import io.penstock.sources.postgres.log.PgOutputDecoder.RelationColumn;
import io.penstock.sources.postgres.table.TableColumns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a table's columns were before an alteration, for as long as the log can have rows from then. It is kept among the catalog's facts. */
final class EarlierColumns {
    private static final String NUMBERS = """
            SELECT attnum, attname, attisdropped, xmin::text, attlen, attgenerated <> '' FROM pg_attribute
            WHERE attrelid = ?::oid AND attnum > 0 ORDER BY attnum
            """;
    private static final String LENGTHS =
            "SELECT oid::bigint, typlen FROM pg_type WHERE oid = ANY (?::bigint[]::oid[])";
    /** The oids of text and varchar. */
    private static final Set<Long> TEXT_TYPES = Set.of(25L, 1043L);

    private record Numbered(int number, String name, boolean dropped, String version, int length, boolean generated) {}

    private final Session session;
    private final SortedMap<Subject, String> facts;
    private final TableColumns columns;
    private final TablePlan table;

    EarlierColumns(Session session, SortedMap<Subject, String> facts, TableColumns columns) {
        this.session = session;
        this.facts = facts;
        this.columns = columns;
        this.table = columns.plan();
    }

    /**
     * Adds to today's facts what the earlier ones said of a table that has just been found altered, unless they have that from a still earlier time.
     *
     * @param width the number of the last column that every row still to be read must have had
     * @param lsn past the DDL
     */
    static void note(
            long table, long width, long lsn, SortedMap<Subject, String> earlier, SortedMap<Subject, String> today) {
        String pending = earlier.get(subjectOf(table));
        today.put(subjectOf(table), lsn + " " + (pending == null ? width : widthIn(pending)));
        earlier.forEach((subject, value) -> {
            if (pending == null && subject.kind() == Kind.STORAGE && subject.table() == table) {
                today.put(new Subject(Kind.EARLIER, table, subject.oid()), value);
            }
        });
    }

    static Subject subjectOf(long table) {
        return new Subject(Kind.EARLIER, table, 0);
    }

    /** Returns the LSN in the fact on the table itself. */
    static long lsnIn(String fact) {
        return Long.parseLong(fact.split(" ", -1)[0]);
    }

    private static long widthIn(String fact) {
        return Long.parseLong(fact.split(" ", -1)[1]);
    }

    /** Returns the description with today's names and types. The result is empty if the relation has been altered again since the facts were read. */
    Optional<Relation> asToday(Relation relation) throws SQLException {
        List<Numbered> numbers = session.query(
                NUMBERS,
                row -> new Numbered(
                        row.getInt(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getInt(5),
                        row.getBoolean(6)),
                relation.oid());
        if (!numbers.stream()
                .filter(column -> !column.dropped())
                .collect(Collectors.toMap(Numbered::number, Numbered::version))
                .equals(versionsIn(facts.get(new Subject(Kind.STORAGE, table.id(), relation.oid()))))) {
            return Optional.empty();
        }
        Map<Long, Integer> lengths = new HashMap<>();
        session.query(LENGTHS, row -> Map.entry(row.getLong(1), row.getInt(2)), (Object) relation.columns().stream()
                        .mapToLong(RelationColumn::typeOid)
                        .toArray())
                .forEach(type -> lengths.put(type.getKey(), type.getValue()));
        List<String> names = OlderRelation.namesOf(
                        relation.columns(),
                        slotsOf(relation, numbers),
                        column -> lengths.getOrDefault(column.typeOid(), OlderRelation.ANY_LENGTH))
                .orElseThrow(this::unreadable);
        List<RelationColumn> today = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            today.add(asToday(relation.columns().get(index), names.get(index)));
        }
        return Optional.of(new Relation(relation.oid(), relation.name(), today));
    }

    private List<Slot> slotsOf(Relation relation, List<Numbered> numbers) {
        // A partition that is newer than the earlier facts has none.
        Map<Integer, String> before = versionsIn(facts.get(new Subject(Kind.EARLIER, table.id(), relation.oid())));
        long addedSince = CatalogFacts.widthOf(table.id(), facts) - earlierWidth();
        List<Slot> slots = new ArrayList<>();
        for (Numbered column : numbers) {
            if (!column.dropped()) {
                boolean isNew = isNew(column.name());
                slots.add(new Slot(
                        column.name(),
                        column.generated() || (!isNew && column.version().equals(before.get(column.number()))),
                        column.length(),
                        column.generated() ? Presence.PERHAPS : isNew ? Presence.UNLESS_LAST : Presence.ALWAYS));
            } else if (before.isEmpty()
                    || before.containsKey(column.number())
                    || column.number() > numbers.size() - addedSince) {
                slots.add(new Slot(OlderRelation.DROPPED, false, column.length(), Presence.PERHAPS));
            }
        }
        return slots;
    }

    /** A new column must have a name that it is known to have had, since one that came and went unseen could stand in its place. */
    private RelationColumn asToday(RelationColumn described, String name) {
        if (isNew(name) && !table.history().nameNow(described.name()).equals(name)) {
            throw unreadable();
        }
        return attributeOf(name)
                .filter(now -> now.typeOid() == described.typeOid()
                        || TEXT_TYPES.containsAll(List.of(now.typeOid(), described.typeOid())))
                .map(now -> new RelationColumn(name, described.identity(), now.typeOid(), now.typeModifier()))
                .orElseGet(() ->
                        new RelationColumn(name, described.identity(), described.typeOid(), described.typeModifier()));
    }

    /** A column that the plan lacks has been added after the alteration. */
    private boolean isNew(String name) {
        return !name.equals(OlderRelation.DROPPED)
                && attributeOf(name)
                        .map(attribute -> attribute.number() > earlierWidth())
                        .orElse(true);
    }

    private Optional<Attribute> attributeOf(String name) {
        return columns.attributes().stream()
                .filter(attribute -> attribute.column().name().equals(name))
                .findFirst();
    }

    private long earlierWidth() {
        return widthIn(facts.getOrDefault(subjectOf(table.id()), ""));
    }

    /** Returns the versions of the columns in a fact on a relation's storage, by their numbers. */
    private static Map<Integer, String> versionsIn(@Nullable String storage) {
        return storage == null
                ? Map.of()
                : Arrays.stream(storage.split(",", -1))
                        .skip(1)
                        .map(column -> column.split(":", -1))
                        .collect(Collectors.toMap(parts -> Integer.parseInt(parts[0]), parts -> parts[1]));
    }

    private PenstockException unreadable() {
        return ScopeDefinition.schemaChanged(
                table.name(), "its columns were altered, and the log does not show which of them its older rows have");
    }
}
