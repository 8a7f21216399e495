package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.conformance.ConformanceSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.PropertySuite;
import io.penstock.tests.mysql.MysqlFilterCases;
import io.penstock.tests.mysql.MysqlValueCases;
import io.penstock.tests.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Into MySQL, with every filter and type that the MySQL source is held to. */
class VitessConformanceTest extends ConformanceSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected List<Case> engineCases() {
        List<Case> cases = new ArrayList<>(PushdownCases.all());
        cases.add(new Case(
                        "a key over several chunks, with generated and invisible columns",
                        "CREATE TABLE $t (a varchar(4), b integer, v integer AS (b * 2) VIRTUAL, s integer AS (b + 1) STORED, h integer DEFAULT 3 INVISIBLE, PRIMARY KEY (a, b))",
                        "INSERT INTO $t (a, b) SELECT elt(1 + n % 3, 'a', 'B', 'é'), n FROM " + engine().series(60_000))
                .where("v % 3 = 0 AND h = 3")
                .then("DELETE FROM $t WHERE b < 100; INSERT INTO $t (a, b) VALUES ('z', 3)"));
        if (VitessTestEngine.targetIsMysql()) {
            cases.addAll(MysqlFilterCases.all("8.4"));
            cases.addAll(MysqlValueCases.all("8.4"));
        }
        return cases;
    }

    @Override
    protected void prepare(TestDatabase source) {
        source.execute(
                "CREATE FUNCTION IF NOT EXISTS is_even(n integer) RETURNS boolean DETERMINISTIC NO SQL RETURN n % 2 = 0");
    }

    /** In this class, so that they share its JVM's cluster. */
    @Test
    @Tag("long")
    void oneRandomRunIntoPostgres() {
        PropertySuite.run(new VitessTestEngine(true), 2);
    }
}
