package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.conformance.ConformanceSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.stream.Stream;

class PostgresConformanceTest extends ConformanceSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected List<Case> engineCases() {
        return Stream.of(FilterCases.all(), ValueCases.all(), TableCases.all())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    protected void prepare(TestDatabase source) {
        source.execute("CREATE SCHEMA kinds; CREATE COLLATION kinds.loose " + PostgresTestEngine.looseCollation());
        source.execute("""
                CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION unaccent;
                CREATE TYPE kinds.mood AS ENUM ('sad', 'o''k', 'happy 🙂');
                CREATE DOMAIN kinds.price AS numeric(8, 2) CHECK (VALUE >= 0);
                CREATE DOMAIN kinds.moods AS kinds.mood[];
                CREATE TYPE kinds.span AS RANGE (subtype = float8);
                CREATE TYPE kinds.address AS (street text COLLATE kinds.loose, mood kinds.mood, cost kinds.price);
                CREATE FUNCTION is_even(integer) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT $1 % 2 = 0';
                """);
    }
}
