package io.penstock.sources.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** What the catalog says of a scope's tables at one moment, as a set of short facts that can be stored and compared. */
public final class CatalogFacts {
    private static final String VERSION = "postgres-catalog-v3";
    // The first version lacks the kinds FILTER, TOAST and UNEXPLAINED, which the next look adds. Both lack EARLIER and
    // TYPE_NAMES.
    private static final Set<String> VERSIONS = Set.of("postgres-catalog-v1", "postgres-catalog-v2", VERSION);
    private static final String DIGEST_OF_COLUMNS = """
            encode(sha256(convert_to(string_agg(
              concat_ws(' ', attnum, attname, atttypid, atttypmod, attcollation, generation), ',' ORDER BY attnum), 'UTF8')), 'hex')""";
    private static final String QUERY = """
            WITH RECURSIVE root AS (
                SELECT t.id, t.key, t.width, c.oid
              FROM unnest(?::bigint[], ?::text[], ?::text[], ?::text[], ?::bigint[]) AS t(id, schema, name, key, width)
                JOIN pg_namespace n ON n.nspname = t.schema JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.name
            ), member AS (
                SELECT id, oid, '-' AS link FROM root
                UNION ALL SELECT m.id, i.inhrelid, concat(i.inhparent, ':', i.xmin) FROM member m JOIN pg_inherits i ON i.inhparent = m.oid
            ), attribute AS (
                SELECT m.id, m.link, a.xmin AS version, a.attrelid, a.attnum, a.attname, a.atttypid, a.atttypmod, a.attcollation,
                       a.atthasmissing,
                       (SELECT oid FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum AND a.attgenerated <> '') AS generation
                FROM member m JOIN pg_attribute a ON a.attrelid = m.oid AND a.attnum > 0 AND NOT a.attisdropped
            ), used_type AS (
                SELECT id, atttypid AS oid FROM attribute WHERE link = '-' AND atttypid >= 16384
                UNION SELECT u.id, part FROM used_type u JOIN pg_type t ON t.oid = u.oid,
                    unnest(ARRAY[t.typelem, t.typbasetype]
                        || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0)
                        || ARRAY(SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid))) AS part
                WHERE part >= 16384
            ), publication AS (SELECT oid, xmin, puballtables, pubviaroot FROM pg_publication WHERE pubname = ?)
            SELECT 'MEMBER', id, oid::bigint, link FROM member
            UNION ALL SELECT 'COLUMNS', id, 0, %1$s FROM attribute WHERE link = '-' GROUP BY id
            UNION ALL
            SELECT 'OLD_COLUMNS', id, 0, %1$s FROM attribute JOIN root USING (id) WHERE link = '-' AND attnum <= root.width GROUP BY id
            UNION ALL
            SELECT 'NEW_COLUMNS', id, 0, concat(count(*), ' ', max(attnum)) FROM attribute JOIN root USING (id)
              WHERE link = '-' AND attnum > root.width GROUP BY id
            UNION ALL SELECT 'WIDTH', id, 0, c.relnatts::text FROM root JOIN pg_class c USING (oid)
            UNION ALL
            SELECT DISTINCT 'KEY', id, 0, '-' FROM root JOIN pg_index i ON i.indrelid = root.oid
                WHERE i.indisunique AND i.indimmediate AND i.indpred IS NULL AND (i.indkey::int2[])[0:i.indnkeyatts - 1] <@ ARRAY(
                    SELECT attnum FROM pg_attribute a WHERE attrelid = root.oid AND attname = ANY (root.key::text[]) AND %2$s)
            UNION ALL SELECT 'STORAGE', a.id, c.oid::bigint, c.relfilenode::text || string_agg(
                    concat(',', a.attnum, ':', a.version, CASE WHEN a.atthasmissing THEN ':missing' END), '' ORDER BY a.attnum)
                FROM attribute a JOIN pg_class c ON c.oid = a.attrelid AND c.relkind = 'r' AND c.relpersistence = 'p'
                GROUP BY a.id, c.oid, c.relfilenode
            UNION ALL SELECT 'TOAST', id, oid::bigint, reltoastrelid::text FROM member JOIN pg_class USING (oid) WHERE reltoastrelid <> 0
            UNION ALL SELECT 'LABEL', u.id, e.oid::bigint, hashtext(e.enumlabel)::text FROM used_type u JOIN pg_enum e ON e.enumtypid = u.oid
            UNION ALL SELECT 'FIELDS', u.id, t.oid::bigint, string_agg(concat_ws(':', a.attnum, a.atttypid, a.atttypmod), ',' ORDER BY a.attnum)
                FROM used_type u JOIN pg_type t ON t.oid = u.oid JOIN pg_attribute a ON a.attrelid = t.typrelid AND a.attnum > 0
                GROUP BY u.id, t.oid
            UNION ALL SELECT 'TYPE_NAMES', u.id, t.oid::bigint, hashtext(concat(t.typnamespace, '.', t.typname, ARRAY(
                    SELECT attname FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 ORDER BY attnum)))::text
                FROM used_type u JOIN pg_type t ON t.oid = u.oid WHERE t.typcategory <> 'A'
            UNION ALL SELECT 'PUBLISHED', id, 0, concat_ws(':', p.oid, p.xmin, r.oid)
                FROM root, publication p JOIN pg_publication_rel r ON r.prpubid = p.oid WHERE r.prrelid = root.oid
            UNION ALL SELECT 'PUBLISHED', id, p.oid::bigint, p.xmin::text FROM root, publication p WHERE p.puballtables
            UNION ALL SELECT 'PUBLISHED_PARTITION', m.id, m.oid::bigint, concat_ws(':', p.oid, p.xmin, r.oid)
                FROM member m JOIN pg_publication_rel r ON r.prrelid = m.oid JOIN publication p ON p.oid = r.prpubid WHERE m.link <> '-'
            UNION ALL SELECT 'WITHHELD', m.id, 0, 'has a row filter or a column list for'
            FROM member m JOIN pg_publication_rel r ON r.prrelid = m.oid JOIN publication p ON p.oid = r.prpubid
            WHERE coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL
            UNION ALL SELECT 'WITHHELD', id, 0, 'publishes partitions through their root, which hides changes to'
            FROM root JOIN pg_class c USING (oid), publication p WHERE p.pubviaroot AND (c.relkind = 'p' OR c.relispartition)
            """.formatted(DIGEST_OF_COLUMNS, PostgresCatalog.NEVER_NULL);

    static final int FIRST_VERSION_THAT_PUBLISHES_SCHEMAS = 15;

    // A table that leaves the schema and comes back has a new version of its dependency on it.
    private static final String PUBLISHED_BY_SCHEMA = """
            UNION ALL SELECT 'PUBLISHED', id, n.oid::bigint, concat_ws(':', p.oid, p.xmin, d.xmin)
            FROM root JOIN pg_class c USING (oid) JOIN pg_publication_namespace n ON n.pnnspid = c.relnamespace
            JOIN publication p ON p.oid = n.pnpubid
            LEFT JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.refclassid = 'pg_namespace'::regclass
            """;

    /** The kinds of fact, in the order in which they best explain a change. */
    public enum Kind {
        /** The table itself or one of its partitions, and the catalog row that links it to its parent. */
        MEMBER,
        COLUMNS,
        /** How many columns the table has ever had. */
        WIDTH,
        /** The key is still unique and not null. */
        KEY,
        /** A relation that holds rows: its file, and the version of each column's catalog row. */
        STORAGE,
        /** The table that holds a relation's large values. */
        TOAST,
        /** An enum value's name. */
        LABEL,
        /** A composite type's fields. */
        FIELDS,
        /** The name of a type, and those of its fields. */
        TYPE_NAMES,
        /** One way in which the publication has the table: by name, by its schema, or with all others. */
        PUBLISHED,
        /** A partition that the publication lists by itself; see {@link Listing}. */
        PUBLISHED_PARTITION,
        /** What a filter means, by a digest of its text; see {@link FilterFacts}. */
        FILTER,
        /** A fact of our own: a relation has a new file, for which the log must show a TRUNCATE by this LSN. */
        UNEXPLAINED,
        /** A fact of our own: a new partition that the log has not spoken of yet. */
        UNUSED,
        /**
         * A fact of our own: columns have been altered, and the log can still have rows from before. For the table, it holds an LSN
         * past those and its width then; for a relation, its STORAGE then.
         */
        EARLIER,
        /** The columns within the width that was last seen. This fact is never stored. */
        OLD_COLUMNS,
        /** How many columns lie beyond that width, and the last one's number. This fact is never stored. */
        NEW_COLUMNS,
        /** How the publication hides some of the table's changes. This fact is never stored. */
        WITHHELD
    }

    /** What a fact is about. The oid is zero for the table itself. */
    public record Subject(Kind kind, long table, long oid) {
        static final Comparator<Subject> ORDER = Comparator.comparing(Subject::kind)
                .thenComparingLong(Subject::table)
                .thenComparingLong(Subject::oid);
    }

    private CatalogFacts() {}

    /** What is told apart as old and new goes by the earlier facts. */
    public static SortedMap<Subject, String> read(
            Session session, Scope scope, String publication, Map<Subject, String> earlier) throws SQLException {
        List<TablePlan> tables = scope.tables();
        SortedMap<Subject, String> facts = new TreeMap<>(Subject.ORDER);
        session.query(
                        PostgresConnector.majorVersion(session) < FIRST_VERSION_THAT_PUBLISHES_SCHEMAS
                                ? QUERY
                                : QUERY + PUBLISHED_BY_SCHEMA,
                        row -> Map.entry(
                                new Subject(Kind.valueOf(row.getString(1)), row.getLong(2), row.getLong(3)),
                                row.getString(4)),
                        tables.stream().mapToLong(TablePlan::id).toArray(),
                        tables.stream().map(table -> table.name().schema()).toArray(String[]::new),
                        tables.stream().map(table -> table.name().name()).toArray(String[]::new),
                        tables.stream().map(CatalogFacts::keyAsArray).toArray(String[]::new),
                        tables.stream()
                                .mapToLong(table -> widthOf(table.id(), earlier))
                                .toArray(),
                        publication)
                .forEach(fact -> facts.put(fact.getKey(), fact.getValue()));
        facts.putAll(FilterFacts.read(session, scope));
        return facts;
    }

    public static String firstNotes(Session session, Scope scope, String publication) throws SQLException {
        return format(withoutComparisons(read(session, scope, publication, Map.of())));
    }

    /** Returns more than any table's width, where the facts are from before widths were noted. */
    public static long widthOf(long table, Map<Subject, String> facts) {
        String width = facts.get(new Subject(Kind.WIDTH, table, 0));
        return width == null ? Short.MAX_VALUE : Long.parseLong(width);
    }

    static SortedMap<Subject, String> withoutComparisons(SortedMap<Subject, String> facts) {
        SortedMap<Subject, String> stored = new TreeMap<>(facts);
        stored.keySet()
                .removeIf(subject -> Set.of(Kind.OLD_COLUMNS, Kind.NEW_COLUMNS, Kind.WITHHELD)
                        .contains(subject.kind()));
        return stored;
    }

    public static String format(SortedMap<Subject, String> facts) {
        StringJoiner text = new StringJoiner("\n").add(VERSION);
        facts.forEach((subject, value) ->
                text.add(subject.kind() + " " + subject.table() + " " + subject.oid() + " " + value));
        return text.toString();
    }

    /** Reads only the facts on the scope's tables. */
    public static SortedMap<Subject, String> parse(String text, Scope scope) {
        SortedMap<Subject, String> facts = parse(text);
        facts.keySet().removeIf(subject -> !scope.has(subject.table()));
        return facts;
    }

    public static SortedMap<Subject, String> parse(String text) {
        // A scope of copy-only tables has no facts.
        if (!VERSIONS.contains(text.lines().findFirst().orElse(""))) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the checkpoint's notes on the source's catalog. Use the release that wrote them.");
        }
        SortedMap<Subject, String> facts = new TreeMap<>(Subject.ORDER);
        text.lines()
                .skip(1)
                .map(line -> line.split(" ", 4))
                .forEach(fields -> facts.put(
                        new Subject(Kind.valueOf(fields[0]), Long.parseLong(fields[1]), Long.parseLong(fields[2])),
                        fields[3]));
        return facts;
    }

    static String keyAsArray(TablePlan table) {
        return table.source().keyColumns().stream()
                .map(column -> '"' + column.name().replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(joining(",", "{", "}"));
    }
}
