package io.penstock.tests.backup;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlAnswersTest extends AnswersSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
