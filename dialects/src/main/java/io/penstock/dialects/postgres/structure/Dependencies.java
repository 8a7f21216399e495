package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.structure.CatalogEntry.Address;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What objects rest on, other than what comes with the server. */
final class Dependencies {
    // An object answers for its internal parts, as a view does for its rule. An array stands for its element, a row
    // type for its relation, and a member of an extension for that.
    private static final String QUERY = """
            SELECT DISTINCT given.catalog, given.oid, whole.class::regclass::text, whole.oid, o.type || ' ' || o.identity,
              coalesce(a.attname, '')
            FROM unnest(?::text[], ?::bigint[]::oid[]) AS given(catalog, oid),
            LATERAL (SELECT given.catalog::regclass::oid, given.oid UNION ALL SELECT classid, objid FROM pg_depend
              WHERE refclassid = given.catalog::regclass AND refobjid = given.oid AND deptype = 'i') AS part(class, oid)
            JOIN pg_depend d ON d.classid = part.class AND d.objid = part.oid AND d.deptype IN ('n', 'a') AND d.refobjid >= 16384
              AND d.refclassid <> 'pg_constraint'::regclass
            LEFT JOIN pg_attribute a ON d.refobjsubid > 0 AND a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
            LEFT JOIN pg_type y ON d.refclassid = 'pg_type'::regclass AND y.oid = d.refobjid
            LEFT JOIN pg_type element ON element.oid = y.typelem AND element.typarray = y.oid
            LEFT JOIN pg_class r ON r.oid = coalesce(element.typrelid, y.typrelid) AND r.relkind <> 'c'
            LEFT JOIN pg_depend member ON member.classid = d.refclassid AND member.objid = coalesce(element.oid, d.refobjid)
              AND member.deptype = 'e',
            LATERAL (SELECT coalesce(member.refclassid, r.tableoid, d.refclassid), coalesce(member.refobjid, r.oid, element.oid, d.refobjid))
              AS whole(class, oid),
            pg_identify_object(whole.class, whole.oid, 0) AS o
            WHERE whole.oid <> given.oid AND o.identity IS NOT NULL ORDER BY 5, 6
            """;

    /**
     * One thing that an object rests on.
     *
     * @param id its kind, a space and its name
     * @param column empty unless it is one of a relation's
     */
    record Use(Address address, String id, String column) {}

    private final Map<Address, List<Use>> byUser;

    Dependencies(Session session, Collection<Address> users) throws SQLException {
        byUser = session
                .query(
                        QUERY,
                        row -> Map.entry(
                                new Address(row.getString(1), row.getLong(2)),
                                new Use(
                                        new Address(row.getString(3), row.getLong(4)),
                                        row.getString(5),
                                        row.getString(6))),
                        users.stream().map(Address::catalog).toArray(String[]::new),
                        users.stream().mapToLong(Address::oid).toArray())
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    List<Use> of(Address user) {
        return byUser.getOrDefault(user, List.of());
    }

    /** Returns these objects, and all that they rest on at any remove. */
    Set<Address> closure(Collection<Address> users) {
        Set<Address> all = new LinkedHashSet<>();
        users.forEach(user -> collect(user, all));
        return all;
    }

    private void collect(Address user, Set<Address> all) {
        if (all.add(user)) {
            of(user).forEach(use -> collect(use.address(), all));
        }
    }
}
