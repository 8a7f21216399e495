package io.penstock.tests.servers;

import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.Map;

/** Runs a command of the small Django project among the tests' resources. */
public final class Django {
    private Django() {}

    public static Cli start(String databaseUrl, String command) {
        Path python = Conda.install("django", "5.2", "psycopg").resolve("bin/python");
        return Cli.startProgram(
                python, Map.of(), Cli.HOME.resolve("tests/src/test/resources/django/project.py"), databaseUrl, command);
    }
}
