package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.Map;

/** Runs a command of one of the small Django projects among the tests' resources. */
public enum Django {
    /** Nothing but Django's own applications. */
    STOCK("project.py"),
    /** A ticket tracker with several tenants. */
    TRACKER("tracker_project.py"),
    /** Has the fields whose types differ between MySQL and Postgres. */
    SHOP("shop_project.py");

    private final String script;

    Django(String script) {
        this.script = script;
    }

    public Cli start(TestDatabase database, String command) {
        Path python = (database instanceof MysqlDatabase
                        ? Conda.install("mysqlclient", "2.2", "django=5.2")
                        : Conda.install("django", "5.2", "psycopg"))
                .resolve("bin/python");
        return Cli.startProgram(
                python,
                Map.of("PYTHONDONTWRITEBYTECODE", "1"),
                Cli.HOME.resolve("tests/src/test/resources/django").resolve(script),
                database.url(),
                command);
    }

    public void run(TestDatabase database, String command) {
        try (Cli django = start(database, command)) {
            assertThat(django.awaitExit().exitCode()).as(django::output).isZero();
        }
    }
}
