package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.structure.Need;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.ReferenceRules;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads the indexes, defaults and constraints of many tables, in a handful of queries. */
public final class PostgresFeatures {
    /** The locale decides what {@code lower} does, and so which values an index on it takes for equal. */
    public static final String LOCALE = """
            SELECT concat_ws(' ', datctype, coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale'))
            FROM pg_database d WHERE datname = current_database()
            """;

    static final String TABLES =
            "WITH t AS (SELECT to_regclass(name)::oid AS oid, n FROM unnest(?::text[]) WITH ORDINALITY AS given(name, n)) ";

    private static final String COLUMNS = """
            SELECT t.n, array_agg(attname::text ORDER BY attnum) AS columns,
              coalesce(array_agg(attname::text ORDER BY attnum) FILTER (WHERE attnotnull), '{}') AS required
            FROM t JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped GROUP BY t.n
            """;

    private static final String INDEXES = """
            SELECT t.n, i.indexrelid AS oid, c.relname, i.indisunique, k.contype, k.condeferrable, k.condeferred,
              substr(def, strpos(def, lead) + length(lead) - length('USING ')) AS sql,
              read.names AS columns, read.folds,
              m.amname = 'btree' AND i.indexprs IS NULL AND i.indpred IS NULL
                AND NOT EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (i.indclass) AND NOT opcdefault) AS plain,
              ARRAY(SELECT (i.indoption[p] & 1)::text || a.attname::text FROM generate_series(0, i.indnkeyatts - 1) AS p
                JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[p] ORDER BY p) AS parts
            FROM t JOIN pg_index i ON i.indrelid = t.oid AND NOT i.indisexclusion
            JOIN pg_class c ON c.oid = i.indexrelid AND (i.indisvalid OR c.relkind = 'I') JOIN pg_am m ON m.oid = c.relam
            LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.conindid = c.oid AND k.contype IN ('u', 'p'),
            pg_get_indexdef(c.oid) AS def, format(' %s USING ', t.oid::regclass) AS lead,
            LATERAL (SELECT coalesce(array_agg(a.attname::text), '{}') AS names,
                bool_or(a.attcollation <> 0 AND (i.indexprs IS NOT NULL OR a.atttypid::regtype::text LIKE '%.citext')) AS folds
              FROM pg_attribute a WHERE a.attrelid = t.oid AND a.attnum > 0 AND (a.attnum = ANY (i.indkey) OR a.attnum IN (
                SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refobjid = t.oid))) AS read
            ORDER BY t.n, c.relname
            """;

    private static final String DEFAULTS = """
            SELECT t.n, d.oid, a.attname, a.attidentity <> '' AS identity, format_type(a.atttypid, a.atttypmod) AS type,
              coalesce(pg_get_expr(d.adbin, t.oid), '') AS expression,
              EXISTS (SELECT FROM pg_sequence s WHERE s.seqincrement = 1 AND s.seqrelid IN (
                SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = t.oid
                  AND refobjsubid = a.attnum AND deptype = 'i'
                UNION ALL SELECT own.refobjid FROM pg_depend own WHERE own.classid = 'pg_attrdef'::regclass AND own.objid = d.oid
                  AND NOT EXISTS (SELECT FROM pg_depend other JOIN pg_attrdef o ON o.oid = other.objid JOIN pg_class c ON c.oid = o.adrelid
                    WHERE (other.classid, other.refclassid, other.refobjid) = (own.classid, own.refclassid, own.refobjid)
                      AND o.oid <> d.oid AND NOT c.relispartition))) AS counts_alone,
              CASE WHEN a.attidentity = '' THEN 'SET DEFAULT ' || pg_get_expr(d.adbin, t.oid)
              ELSE format('ADD GENERATED %%s AS IDENTITY', CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END)
                || coalesce((SELECT format(' (SEQUENCE NAME %%s %%s)', s.seqrelid::regclass, %s)
                  FROM pg_depend o JOIN pg_sequence s ON s.seqrelid = o.objid
                  WHERE o.classid = 'pg_class'::regclass AND o.refclassid = o.classid AND o.refobjid = t.oid
                    AND o.refobjsubid = a.attnum AND o.deptype = 'i'), '') END AS sql
            FROM t JOIN pg_attribute a ON a.attrelid = t.oid AND NOT a.attisdropped AND a.attgenerated = ''
            LEFT JOIN pg_attrdef d ON d.adrelid = t.oid AND d.adnum = a.attnum
            WHERE d.oid IS NOT NULL OR a.attidentity <> '' ORDER BY t.n, a.attnum
            """.formatted(PostgresNeeds.SEQUENCE_OPTIONS);

    private static final String CONSTRAINTS = """
            SELECT t.n, k.oid, k.conname, k.contype, k.convalidated, ns.nspname, p.relname, k.condeferrable, k.confmatchtype, k.confupdtype,
              CASE WHEN to_jsonb(k) ->> 'confdelsetcols' IS NULL THEN k.confdeltype::text ELSE 'some' END AS confdeltype,
              regexp_replace(pg_get_constraintdef(k.oid), ' NOT VALID$', '') AS sql,
              ARRAY(SELECT a.attname::text FROM unnest(k.conkey) WITH ORDINALITY AS u(number, place)
                JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = u.number ORDER BY place) AS columns,
              ARRAY(SELECT a.attname::text FROM unnest(k.confkey) WITH ORDINALITY AS u(number, place)
                JOIN pg_attribute a ON a.attrelid = p.oid AND a.attnum = u.number ORDER BY place) AS parent_columns
            FROM t JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype IN ('c', 'f')
            LEFT JOIN pg_class p ON p.oid = k.confrelid LEFT JOIN pg_namespace ns ON ns.oid = p.relnamespace
            WHERE NOT EXISTS (SELECT FROM pg_constraint whole WHERE whole.oid = k.conparentid AND whole.conrelid = t.oid)
            ORDER BY t.n, k.conname
            """;

    private final Session session;
    private final List<TablePlan> tables;
    private final Object[] names;
    private final PostgresNeeds needs;
    private final List<List<Feature>> features;

    private PostgresFeatures(Session session, List<TablePlan> tables, List<TableName> relations) throws SQLException {
        this.session = session;
        this.tables = tables;
        this.features =
                tables.stream().<List<Feature>>map(table -> new ArrayList<>()).toList();
        this.names = new Object[] {relations.stream().map(PostgresSql::quote).toArray(String[]::new)};
        this.needs = new PostgresNeeds(session, names);
    }

    /** Reads a source or a target that has the tables under these names. A table that is missing has no entry. */
    public static Map<Long, List<Feature>> ofTables(
            Session session, List<TablePlan> tables, Function<TablePlan, TableName> naming) throws SQLException {
        List<List<Feature>> all =
                ofRelations(session, tables, tables.stream().map(naming).toList());
        Map<Long, List<Feature>> byTable = new HashMap<>();
        for (int place = 0; place < all.size(); place++) {
            if (!all.get(place).isEmpty()) {
                byTable.put(tables.get(place).id(), all.get(place));
            }
        }
        return byTable;
    }

    /** Reads each relation, which has the columns of the table in the same place. */
    public static List<List<Feature>> ofRelations(Session session, List<TablePlan> tables, List<TableName> relations)
            throws SQLException {
        return SearchPath.ours(session, () -> new PostgresFeatures(session, tables, relations).readAll());
    }

    private List<List<Feature>> readAll() throws SQLException {
        String locale = session.text(LOCALE);
        session.query(TABLES + COLUMNS, this::columns, names)
                .forEach(table -> features.get(table.getKey()).addAll(table.getValue()));
        collect(INDEXES, row -> index(row, locale));
        collect(DEFAULTS, this::toDefault);
        collect(CONSTRAINTS, this::constraint);

        return features;
    }

    private Map.Entry<Integer, List<Feature>> columns(ResultSet row) throws SQLException {
        List<Feature> own = new ArrayList<>(List.of(new Feature.Columns(texts(row, "columns"))));
        texts(row, "required").forEach(column -> own.add(new Feature.NotNull(column)));
        return Map.entry(row.getInt("n") - 1, own);
    }

    /** The server words nothing for what has been dropped since the query began. */
    private void collect(String sql, Session.RowMapper<Feature> mapper) throws SQLException {
        session.query(
                        TABLES + sql,
                        row -> Map.entry(
                                row.getInt("n") - 1,
                                row.getString("sql") == null ? List.<Feature>of() : List.of(mapper.map(row))),
                        names)
                .forEach(found -> features.get(found.getKey()).addAll(found.getValue()));
    }

    private Index index(ResultSet row, String locale) throws SQLException {
        Index.Form form = Index.Form.BARE;
        if (row.getBoolean("condeferrable")) {
            form = row.getBoolean("condeferred") ? Index.Form.DEFERRED : Index.Form.DEFERRABLE;
        } else if (row.getString("contype") != null) {
            form = row.getString("contype").equals("p") ? Index.Form.PRIMARY : Index.Form.CONSTRAINT;
        }
        return new Index(
                row.getString("relname"),
                row.getBoolean("indisunique"),
                form,
                texts(row, "columns"),
                (row.getBoolean("plain") ? texts(row, "parts") : List.<String>of())
                        .stream()
                                .map(part -> new Index.Part(part.substring(1), part.charAt(0) == '1', 0))
                                .toList(),
                row.getString("sql"),
                needs.of("pg_class", row.getLong("oid")),
                row.getBoolean("folds") ? locale : null);
    }

    private Feature toDefault(ResultSet row) throws SQLException {
        List<Need> needed = needs.of("pg_attrdef", row.getLong("oid"));
        String column = row.getString("attname");
        boolean counter = row.getBoolean("identity")
                || needed.stream().anyMatch(need -> need.kind().equals("sequence"));
        String typeName = row.getString("type");
        PortableType type = tables.get(row.getInt("n") - 1).source().columns().stream()
                .filter(planned -> planned.type().equals(typeName))
                .map(Column::portable)
                .findFirst()
                .orElseGet(() -> PostgresPortableTypes.of(typeName));
        PortableDefault portable =
                PostgresDefaults.portable(type, row.getString("expression"), row.getBoolean("counts_alone"));
        return new Feature.Default(column, counter, List.of(column), row.getString("sql"), needed, portable);
    }

    private Feature constraint(ResultSet row) throws SQLException {
        String name = row.getString("conname");
        return switch (row.getString("contype")) {
            case "f" ->
                new Feature.ForeignKey(
                        name,
                        texts(row, "columns"),
                        new TableName(row.getString("nspname"), row.getString("relname")),
                        texts(row, "parent_columns"),
                        row.getString("sql"),
                        new ReferenceRules(
                                action(row.getString("confdeltype")),
                                action(row.getString("confupdtype")),
                                row.getBoolean("condeferrable"),
                                row.getString("confmatchtype").equals("f")));
            default ->
                row.getBoolean("convalidated")
                        ? new Feature.Check(
                                name,
                                texts(row, "columns"),
                                row.getString("sql"),
                                needs.of("pg_constraint", row.getLong("oid")))
                        : new Feature.Other(
                                "the check " + name, "it is NOT VALID, so the source's own rows may break it");
        };
    }

    private static ReferenceRules.Action action(String letter) {
        return switch (letter) {
            case "a" -> ReferenceRules.Action.NO_ACTION;
            case "r" -> ReferenceRules.Action.RESTRICT;
            case "c" -> ReferenceRules.Action.CASCADE;
            case "n" -> ReferenceRules.Action.SET_NULL;
            case "d" -> ReferenceRules.Action.SET_DEFAULT;
            default -> ReferenceRules.Action.SET_SOME;
        };
    }

    private static List<String> texts(ResultSet row, String column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }
}
