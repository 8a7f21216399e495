package io.penstock.sinks.postgres.ddl;

import static io.penstock.dialects.postgres.PostgresSql.literal;
import static io.penstock.dialects.postgres.PostgresSql.quote;

import io.penstock.model.structure.Feature.Statements;
import io.penstock.model.structure.Partition;
import io.penstock.model.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements that make, rename and drop one partition. They find it by its bounds, whatever it is called. */
final class PartitionSql {
    // The server refuses a partition while the default one holds rows of its range, so those are taken out and put in
    // again.
    // The application's migrations need the table's owner to own its partitions too.
    private static final String ENSURE = """
            DECLARE
              parent regclass := %1$s; part regclass := %2$s; bound text := %3$s; subdivision text := %4$s;
              home text := %5$s; wanted text := %6$s; spare text := %7$s;
              is_free boolean := to_regclass(format('%%I.%%I', home, wanted)) IS NULL;
              made text := format('%%I.%%I', home, CASE WHEN is_free THEN wanted ELSE spare END);
              making text := format('CREATE TABLE %%s PARTITION OF %%s %%s%%s', made, parent, bound, subdivision); columns text; held record;
            BEGIN
              IF to_regnamespace(quote_ident(home)) IS NULL THEN
                EXECUTE format('CREATE SCHEMA %%I', home);
              END IF;
              IF part IS NOT NULL THEN
                IF is_free THEN
                  FOR held IN SELECT oid::regclass AS index, wanted || substr(relname, length(spare) + 1) AS name
                    FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = part AND starts_with(relname, spare) LOOP
                    IF to_regclass(format('%%I.%%I', home, held.name)) IS NULL THEN
                      EXECUTE format('ALTER INDEX %%s RENAME TO %%I', held.index, held.name);
                    END IF;
                  END LOOP;
                  EXECUTE format('ALTER TABLE %%s RENAME TO %%I', part, spare || '_');
                  EXECUTE format('ALTER TABLE %%s SET SCHEMA %%I', part, home);
                  EXECUTE format('ALTER TABLE %%s RENAME TO %%I', part, wanted);
                END IF;
                RETURN;
              ELSIF parent IS NULL THEN
                RAISE EXCEPTION 'the table lacks the partition that it belongs to';
              END IF;
              BEGIN
                EXECUTE making;
              EXCEPTION WHEN check_violation THEN
                EXECUTE format('CREATE TABLE penstock.moving (LIKE %%s) PARTITION BY %%s', parent, pg_get_partkeydef(parent));
                EXECUTE 'CREATE TABLE penstock.moving_part PARTITION OF penstock.moving ' || bound;
                columns := (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                  WHERE attrelid = parent AND attnum > 0 AND NOT attisdropped AND attgenerated = '');
                EXECUTE format('WITH gone AS (DELETE FROM %%s WHERE %%s RETURNING *) INSERT INTO penstock.moving SELECT * FROM gone',
                  parent, pg_get_partition_constraintdef('penstock.moving_part'::regclass));
                EXECUTE making;
                EXECUTE format('INSERT INTO %%1$s (%%2$s) OVERRIDING SYSTEM VALUE SELECT %%2$s FROM penstock.moving', parent, columns);
                DROP TABLE penstock.moving;
              END;
              BEGIN
                EXECUTE format('ALTER TABLE %%s OWNER TO %%s', made, (SELECT relowner::regrole FROM pg_class WHERE oid = parent));
              EXCEPTION WHEN insufficient_privilege THEN
              END;
            END""";

    // A partition that a foreign key refers to must be detached first, and for that it must be empty.
    private static final String DROP = """
            DECLARE
              parent regclass := %s; part regclass := %s;
            BEGIN
              IF EXISTS (SELECT FROM pg_constraint WHERE confrelid = part) THEN
                EXECUTE format('DELETE FROM %%1$s; ALTER TABLE %%2$s DETACH PARTITION %%1$s', part, parent);
              END IF;
              IF part IS NOT NULL THEN
                EXECUTE 'DROP TABLE ' || part::text;
              END IF;
            END""";

    private static final String CHILD =
            "(SELECT c.oid FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid WHERE inhparent = %s AND pg_get_expr(relpartbound, 0) = %s)";

    private PartitionSql() {}

    /** @param spare for its name if something else has that */
    static Statements of(TableName table, Partition partition, TableName name, String spare, @Nullable String key) {
        String parent = oid(table, partition.path().subList(0, partition.path().size() - 1));
        String part = oid(table, partition.path());
        String ensure = "DO "
                + literal(ENSURE.formatted(
                        parent,
                        part,
                        literal(partition.place().bound()),
                        literal(key == null ? "" : " PARTITION BY " + key),
                        literal(name.schema()),
                        literal(name.name()),
                        literal(spare)));
        return new Statements(
                ensure,
                ensure,
                "DO " + literal(DROP.formatted(parent, part)),
                "SELECT 1 WHERE %s IS NOT NULL".formatted(part),
                null);
    }

    /** Returns an expression for the oid of the partition at the end of the path; null if there is none. */
    static String oid(TableName table, List<Partition.Place> path) {
        String sql = "to_regclass(%s)".formatted(literal(quote(table)));
        for (Partition.Place place : path) {
            sql = CHILD.formatted(sql, literal(place.bound()));
        }
        return sql;
    }
}
