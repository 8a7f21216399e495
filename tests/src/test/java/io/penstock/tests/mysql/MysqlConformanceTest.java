package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.conformance.ConformanceSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.stream.Stream;

class MysqlConformanceTest extends ConformanceSuite {
    MysqlServer server() {
        return Servers.sharedMysql();
    }

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(server());
    }

    @Override
    protected List<Case> engineCases() {
        return Stream.of(
                        MysqlFilterCases.all(server().version()),
                        MysqlValueCases.all(server().version()),
                        MysqlTableCases.all(server()))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    protected void prepare(TestDatabase source) {
        source.execute("CREATE FUNCTION is_even(n integer) RETURNS boolean DETERMINISTIC NO SQL RETURN n % 2 = 0");
    }
}
