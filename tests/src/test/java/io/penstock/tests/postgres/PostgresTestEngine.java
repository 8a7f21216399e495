package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;

/** Postgres to Postgres, on the shared server. */
public class PostgresTestEngine implements Engine {
    /** conda-forge's Postgres 14, which only the long suite runs, is built without ICU. */
    static boolean hasIcu() {
        return Servers.sharedPostgres().majorVersion() > 14;
    }

    /** The options of a collation that ignores case and accents, where the server can have one. */
    static String looseCollation() {
        return hasIcu() ? "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)" : "(locale = 'C')";
    }

    @Override
    public TestDatabase newSource() {
        return PostgresDatabase.source(Servers.sharedPostgres());
    }

    @Override
    public TestDatabase newTarget() {
        return PostgresDatabase.target(Servers.sharedPostgres());
    }

    @Override
    public List<String> rowImageSettings(String table) {
        return Stream.of("DEFAULT", "FULL")
                .map(identity -> "ALTER TABLE %s REPLICA IDENTITY %s".formatted(table, identity))
                .toList();
    }

    @Override
    public String omitWhenUnchanged(String table, String column) {
        return "ALTER TABLE %s ALTER %s SET STORAGE EXTERNAL".formatted(table, column);
    }

    @Override
    public String hugeTextType() {
        return "text";
    }

    @Override
    public String largeText(String prefix) {
        return "'%s' || repeat('-', 10000)".formatted(prefix);
    }

    @Override
    public Connection holdUpInsert(TestDatabase target, String table, int id) {
        target.execute("""
                CREATE FUNCTION hold_up(id bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql
                    AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN id; END';
                CREATE INDEX ON %1$s (hold_up(id)) WHERE id = %2$d
                """.formatted(table, id));
        Connection holder = target.connect();
        Sql.execute(holder, "SELECT pg_advisory_lock(1)");
        return holder;
    }

    @Override
    public String series(int count) {
        return "generate_series(1, %d) AS n".formatted(count);
    }

    @Override
    public String retype(String table, String column, String type) {
        return "ALTER TABLE %s ALTER %s TYPE %s".formatted(table, column, type);
    }

    @Override
    public String awkward(String word) {
        return "\"%s. It's \"\"é\"\" 🙂\"".formatted(word);
    }
}
