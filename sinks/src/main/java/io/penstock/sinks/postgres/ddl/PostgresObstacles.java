package io.penstock.sinks.postgres.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Names the user's own objects that keep a column from being dropped or given a new type, with the statements that get past them.
 *
 * @param retyped the source's column; null if the target's is to be dropped
 */
record PostgresObstacles(
        Session session,
        TablePlan table,
        String column,
        @Nullable Column retyped) {
    // This finds whatever reads the column, and the views on those views. The furthest comes first, as it must be
    // dropped.
    private static final String DEPENDENTS = """
            WITH RECURSIVE found(class, oid, depth) AS (
              SELECT classid, objid, 0 FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
              WHERE refclassid = 'pg_class'::regclass AND attrelid = to_regclass(?) AND attname = ?::text
                AND (deptype = 'n' OR ?) AND deptype <> 'i'
              UNION SELECT d.classid, d.objid, depth + 1 FROM found JOIN pg_rewrite r ON class = r.tableoid AND r.oid = found.oid AND rulename = '_RETURN'
              JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = r.ev_class AND d.classid = r.tableoid AND d.objid <> r.oid
              WHERE depth < 64),
            each AS (SELECT class, oid, max(depth) AS depth FROM found GROUP BY class, oid)
            SELECT depth, format('the %s %s', lower(kind), v.oid::regclass), format('DROP %s %s;', kind, v.oid::regclass),
              format('CREATE %s %s%s AS %s', kind, v.oid::regclass, ' WITH (' || array_to_string(v.reloptions, ', ') || ')', btrim(pg_get_viewdef(v.oid)))
              || coalesce((SELECT string_agg(format(' GRANT %s ON %s TO %s;', privilege_type, v.oid::regclass,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), '') FROM aclexplode(v.relacl) WHERE grantee <> v.relowner), '')
            FROM each JOIN pg_rewrite r ON class = r.tableoid AND r.oid = each.oid AND rulename = '_RETURN' JOIN pg_class v ON v.oid = ev_class,
              LATERAL (SELECT CASE v.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind) AS k
            UNION ALL SELECT depth, format('the trigger %s', tgname), format('DROP TRIGGER %I ON %s;', tgname, tgrelid::regclass), pg_get_triggerdef(t.oid) || ';'
            FROM each JOIN pg_trigger t ON class = t.tableoid AND t.oid = each.oid
            UNION ALL SELECT depth, format('the constraint %s', conname), format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname), ''
            FROM each JOIN pg_constraint k ON class = k.tableoid AND k.oid = each.oid AND contype IN ('c', 'f', 'x')
            UNION ALL SELECT depth, format('the index %s', indexrelid::regclass), format('DROP INDEX %s;', indexrelid::regclass), ''
            FROM each JOIN pg_index ON class = 'pg_class'::regclass AND indexrelid = each.oid
            UNION ALL SELECT depth, format('the policy %s', polname), format('DROP POLICY %I ON %s;', polname, polrelid::regclass), ''
            FROM each JOIN pg_policy p ON class = p.tableoid AND p.oid = each.oid
            ORDER BY 1 DESC, 2
            """;

    /** @param create empty if it cannot be made again as it is */
    private record Obstacle(String label, String drop, String create) {}

    Optional<PenstockException> find() throws SQLException {
        String relation = PostgresSql.quote(PostgresTable.nameOf(table));
        List<Obstacle> all = SearchPath.ours(
                session,
                () -> session.query(
                        DEPENDENTS,
                        row -> new Obstacle(row.getString(2), row.getString(3), row.getString(4)),
                        relation,
                        column,
                        retyped != null));
        // The server rebuilds an index or a constraint by itself if it can, but never a view or a trigger.
        List<Obstacle> certain =
                all.stream().filter(obstacle -> !obstacle.create().isEmpty()).toList();
        List<Obstacle> named = certain.isEmpty() ? all : certain;
        if (named.isEmpty()) {
            return Optional.empty();
        }
        List<String> statements =
                new ArrayList<>(named.stream().map(Obstacle::drop).toList());
        if (retyped != null && !certain.isEmpty()) {
            String name = PostgresSql.quote(column);
            String type = table.onTarget().types().getOrDefault(retyped.name(), PostgresTable.typeFor(table, retyped));
            statements.add("ALTER TABLE %1$s ALTER COLUMN %2$s TYPE %3$s%4$s;"
                    .formatted(
                            relation, name, type, table.isIn(PostgresSql.DIALECT) ? PostgresSql.collate(retyped) : ""));
            for (int place = certain.size() - 1; place >= 0; place--) {
                statements.add(certain.get(place).create());
            }
        }
        return Optional.of(TargetRefusals.inTheWay(
                table,
                column,
                retyped,
                named.stream().map(Obstacle::label).toList(),
                "BEGIN; %s COMMIT;".formatted(String.join(" ", statements))));
    }
}
