package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.HeldUpCopySuite;
import io.penstock.tests.support.Sql;
import java.sql.Connection;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessHeldUpCopyTest extends HeldUpCopySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected String lock(Connection holder, String table) {
        Sql.execute(holder, "LOCK TABLES %s WRITE".formatted(table));
        return table + " cannot be read until";
    }
}
