package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresFeatures;
import io.penstock.dialects.postgres.PostgresNeeds;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.TableClause;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Reads as much of a source's structure as its targets are to have. */
public final class PostgresStructure {
    // What the target gets under `full` is only named below that.
    private static final String NOT_ASKED_FOR = """
            SELECT root, 'the trigger ' || tgname FROM t JOIN pg_trigger ON tgrelid = root AND t.oid = root AND NOT tgisinternal
            UNION ALL SELECT root, 'the rule ' || rulename FROM t JOIN pg_rewrite ON ev_class = root AND t.oid = root
            UNION ALL SELECT root, 'the exclusion constraint ' || conname FROM t JOIN pg_constraint ON conrelid = root AND t.oid = root AND contype = 'x'
            UNION ALL SELECT root, 'the partitioning' FROM t JOIN pg_partitioned_table ON partrelid = root AND t.oid = root
            UNION ALL SELECT root, 'the expression for ' || attname FROM t JOIN pg_attribute ON attrelid = root AND t.oid = root AND attgenerated <> '' AND NOT attisdropped
            UNION SELECT root, 'the checks and default of the domain ' || y.oid::regtype
              FROM t JOIN pg_attribute ON attrelid = root AND t.oid = root JOIN pg_type y ON y.oid = atttypid AND y.typtype = 'd'
              WHERE y.typdefault IS NOT NULL OR EXISTS (SELECT FROM pg_constraint WHERE contypid = y.oid)
            ORDER BY 1, 2
            """;

    private static final String CLAUSES = """
            SELECT root, 'pg_attrdef' AS catalog, d.oid, a.attname,
              'GENERATED ALWAYS AS (' || pg_get_expr(adbin, root) || CASE a.attgenerated WHEN 's' THEN ') STORED' ELSE ') VIRTUAL' END AS sql,
              ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND (attnum = adnum OR attnum IN (
                SELECT refobjsubid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = root
                  AND (classid, objid, objsubid) IN ((d.tableoid, d.oid, 0), (refclassid, root, adnum::int)))) ORDER BY attnum) AS columns
            FROM t JOIN pg_attrdef d ON adrelid = root AND t.oid = root JOIN pg_attribute a ON attrelid = root AND attnum = adnum AND attgenerated <> ''
            UNION ALL SELECT root, 'pg_class', root, NULL, 'PARTITION BY ' || pg_get_partkeydef(root),
              ARRAY(SELECT DISTINCT attname::text FROM t part JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = part.oid
                  AND refclassid = classid AND refobjid = objid AND deptype = 'i'
                JOIN pg_attribute ON attrelid = objid AND attnum = objsubid WHERE part.root = t.root ORDER BY 1)
            FROM t JOIN pg_partitioned_table ON partrelid = root AND t.oid = root
            ORDER BY 1, 4
            """;

    // Postgres 18 names its NOT NULL constraints.
    private static final String HAS_NAMED_NOT_NULL = """
            SELECT EXISTS (SELECT FROM t JOIN pg_class c USING (oid) JOIN pg_constraint ON conrelid = c.oid AND contype = 'n' AND conislocal
              JOIN pg_attribute ON attrelid = c.oid AND attnum = conkey[1] WHERE conname <> concat(relname, '_', attname, '_not_null'))
            """;

    private final Session session;
    private final GivenTables tables;
    private final Map<Long, List<Feature>> features;

    private PostgresStructure(Session session, List<TablePlan> plans) throws SQLException {
        this.session = session;
        this.features = PostgresFeatures.ofTables(session, plans, TablePlan::name);
        this.tables = new GivenTables(session, plans);
    }

    /** Returns the features by the ids of the tables, and under {@link Blueprint#NO_TABLE}. A table that is gone has none. */
    public static Map<Long, List<Feature>> read(Session session, List<TablePlan> plans, Blueprint.Level level)
            throws SQLException {
        return SearchPath.ours(session, () -> new PostgresStructure(session, plans).readAll(level));
    }

    private Map<Long, List<Feature>> readAll(Blueprint.Level level) throws SQLException {
        BiConsumer<Long, Feature> taker = (table, feature) -> {
            if (table == Blueprint.NO_TABLE || features.containsKey(table)) {
                features.computeIfAbsent(table, any -> new ArrayList<>()).add(feature);
            }
        };
        PartitionFeatures partitions = new PartitionFeatures(session, tables);
        partitions.forEachPartition(taker);
        if (level == Blueprint.Level.FULL) {
            PostgresNeeds needs = new PostgresNeeds(session, tables.parameters());
            ofTables(
                    CLAUSES,
                    row -> new TableClause(
                            row.getString("attname"),
                            List.of((String[]) row.getArray("columns").getArray()),
                            String.valueOf(row.getString("sql")),
                            needs.of(row.getString("catalog"), row.getLong("oid"))),
                    taker);
            partitions.forEachPart(features, taker);
            new ObjectFeatures(session, tables).forEach(taker);
            taker.accept(
                    Blueprint.NO_TABLE,
                    new Feature.Uncarried(
                            "owners,",
                            "grants and database settings",
                            "roles and their settings are not copied",
                            "",
                            true));
            if (session.holds(GivenTables.WITH + HAS_NAMED_NOT_NULL, tables.parameters())) {
                taker.accept(
                        Blueprint.NO_TABLE,
                        new Feature.Uncarried(
                                "names", "of NOT NULL constraints", "the target gives them its own", "", true));
            }
        } else {
            ofTables(NOT_ASKED_FOR, row -> new Feature.Other(row.getString(2), "only `create: full` gives it"), taker);
        }
        return features;
    }

    private void ofTables(String query, Session.RowMapper<Feature> mapper, BiConsumer<Long, Feature> taker)
            throws SQLException {
        for (Map.Entry<Long, Feature> found : session.query(
                GivenTables.WITH + query, row -> Map.entry(row.getLong(1), mapper.map(row)), tables.parameters())) {
            GivenTables.Table table = tables.at(found.getKey());
            if (table != null && table.plan() != null) {
                taker.accept(table.plan().id(), found.getValue());
            }
        }
    }
}
