package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.table.TypeDefinition;
import io.penstock.model.table.TypeDefinition.Kind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Describes the user-made types, collations and extensions that a column rests on. Constraints are left out. */
public final class PostgresTypes {
    private static final String TYPE = """
            WITH collated AS (SELECT oid, ' COLLATE ' || oid::regcollation AS clause FROM pg_collation WHERE collname <> 'default')
            SELECT n.nspname, t.oid::regtype::text AS name, e.extname, en.nspname AS extension_schema,
                coalesce((SELECT oid FROM pg_type WHERE typarray = t.oid AND oid = t.typelem),
                         (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid)) AS comes_with,
                CASE t.typtype
                WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
                    (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
                WHEN 'd' THEN format('CREATE DOMAIN %s AS %s%s', t.oid::regtype, format_type(t.typbasetype, t.typtypmod),
                    (SELECT clause FROM collated WHERE oid = t.typcollation))
                WHEN 'r' THEN format('CREATE TYPE %s AS RANGE (subtype = %s, multirange_type_name = %s%s)', t.oid::regtype,
                    r.rngsubtype::regtype, r.rngmultitypid::regtype, ', collation = ' || nullif(r.rngcollation, 0)::regcollation)
                WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', t.oid::regtype,
                    (SELECT string_agg(format('%I %s%s', attname, format_type(atttypid, atttypmod),
                                              (SELECT clause FROM collated WHERE oid = attcollation)), ', ' ORDER BY attnum)
                     FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped))
                END AS create_sql,
                ARRAY(SELECT atttypid::bigint FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
                      UNION SELECT t.typbasetype::bigint UNION SELECT coalesce(r.rngsubtype, 0)::bigint ORDER BY 1) AS types,
                ARRAY(SELECT attcollation::bigint FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
                      UNION SELECT t.typcollation::bigint UNION SELECT coalesce(r.rngcollation, 0)::bigint ORDER BY 1) AS collations
            FROM pg_type t
            JOIN pg_namespace n ON n.oid = t.typnamespace
            LEFT JOIN pg_range r ON r.rngtypid = t.oid
            LEFT JOIN pg_depend d ON d.classid = 'pg_type'::regclass AND d.objid = t.oid AND d.deptype = 'e'
            LEFT JOIN pg_extension e ON e.oid = d.refobjid
            LEFT JOIN pg_namespace en ON en.oid = e.extnamespace
            WHERE t.oid = ?::oid
            """;

    // The column that holds the locale has had three names.
    private static final String COLLATION = """
            SELECT n.nspname, c.oid::regcollation::text,
                format('CREATE COLLATION %s (provider = %s, locale = %L, deterministic = %s%s)', c.oid::regcollation,
                    CASE c.collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
                    coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate'),
                    c.collisdeterministic::text, ', rules = ' || quote_literal(j ->> 'collicurules'))
            FROM pg_collation c JOIN pg_namespace n ON n.oid = c.collnamespace, to_jsonb(c) AS j
            WHERE c.oid = ?::oid
            """;

    private final Session session;
    private final Map<Long, List<TypeDefinition>> definitionsByType = new HashMap<>();

    public PostgresTypes(Session session) {
        this.session = session;
    }

    /** Returns the definitions in an order in which they can be created. */
    public List<TypeDefinition> of(PostgresCatalog.Attribute attribute) throws SQLException {
        if (attribute.typeOid() < PostgresCatalog.FIRST_USER_OID
                && attribute.collationOid() < PostgresCatalog.FIRST_USER_OID) {
            return List.of();
        }
        return SearchPath.ours(session, () -> {
            Set<TypeDefinition> all = new LinkedHashSet<>(ofType(attribute.typeOid()));
            all.addAll(ofCollation(attribute.collationOid()));
            return List.copyOf(all);
        });
    }

    /** Returns this server's own definition of the type with that name, if it has one. */
    public Optional<TypeDefinition> find(String name) throws SQLException {
        return SearchPath.ours(session, () -> {
            long oid = session.queryOne("SELECT to_regtype(?)::oid", row -> row.getLong(1), name);
            return ofType(oid).stream().reduce((earlier, later) -> later);
        });
    }

    /** The type's own definition comes last. The search path must be ours, as for {@link #ofCollation}. */
    public List<TypeDefinition> ofType(long oid) throws SQLException {
        if (oid < PostgresCatalog.FIRST_USER_OID) {
            return List.of();
        }
        List<TypeDefinition> definitions = definitionsByType.get(oid);
        if (definitions == null) {
            definitions = session.queryOne(TYPE, this::describe, oid);
            definitionsByType.put(oid, definitions);
        }
        return definitions;
    }

    private List<TypeDefinition> describe(ResultSet type) throws SQLException {
        if (type.getLong("comes_with") != 0) {
            return ofType(type.getLong("comes_with"));
        }
        String extension = type.getString("extname");
        if (extension != null) {
            String schema = type.getString("extension_schema");
            String sql = "CREATE EXTENSION IF NOT EXISTS %s SCHEMA %s CASCADE"
                    .formatted(PostgresSql.quote(extension), PostgresSql.quote(schema));
            return List.of(new TypeDefinition(Kind.EXTENSION, schema, extension, sql));
        }
        Set<TypeDefinition> all = new LinkedHashSet<>();
        for (Long collation : (Long[]) type.getArray("collations").getArray()) {
            all.addAll(ofCollation(collation));
        }
        for (Long part : (Long[]) type.getArray("types").getArray()) {
            all.addAll(ofType(part));
        }
        all.add(new TypeDefinition(
                Kind.TYPE, type.getString("nspname"), type.getString("name"), type.getString("create_sql")));
        return List.copyOf(all);
    }

    public List<TypeDefinition> ofCollation(long oid) throws SQLException {
        return oid < PostgresCatalog.FIRST_USER_OID
                ? List.of()
                : session.query(
                        COLLATION,
                        row -> new TypeDefinition(Kind.COLLATION, row.getString(1), row.getString(2), row.getString(3)),
                        oid);
    }
}
