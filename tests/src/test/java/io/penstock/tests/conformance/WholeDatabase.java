package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What is tried on all of a database at once, on the engines where a test has one to itself. */
public final class WholeDatabase {
    private static final int TABLES = 200;
    /** The job's readers and writers, its checks, and the test's own; whatever the number of tables. */
    private static final int MAX_CONNECTIONS = 40;

    private WholeDatabase() {}

    /** Returns the file, and what {@code check} said of it. */
    public static String initAndCheck(Path folder, String url) {
        Cli.Result init = Cli.runHere("init", url);
        assertThat(init.exitCode()).as(init.output()).isZero();
        String password = url.replaceFirst(".*?://[^:]*:(.*)@.*", "$1");
        assertThat(init.output())
                .doesNotContain(":" + password + "@")
                .contains("\n  password: ${PENSTOCK_SOURCE_PASSWORD}");
        // A test cannot export the variable.
        Path secret = Folders.write(folder.resolve("secret"), password);
        Path file = Folders.write(
                folder.resolve("pipeline.yaml"),
                init.output()
                        .replace("password: ${PENSTOCK_SOURCE_PASSWORD}", "password-file: " + secret.getFileName()));
        Cli.Result check = Cli.runHere("check", file);
        assertThat(check.exitCode()).as(init.output() + check.output()).isZero();
        return init.output() + check.output();
    }

    /** The counter tells how many connections the source's and the target's servers have ever taken. */
    public static void startManyTables(
            TestDatabase source, TestDatabase target, Sync sync, Supplier<Long> connections) {
        IntStream.range(0, TABLES)
                .forEach(index -> source.execute(
                        "CREATE TABLE t%1$d (id integer PRIMARY KEY, tenant integer, note varchar(20)); INSERT INTO t%1$d VALUES (1, 42, 'a'), (2, 7, 'b')"
                                .formatted(index)));
        long before = connections.get();
        sync.table("*", "tenant = 42").parallelism(2).start().catchUp();
        IntStream.range(0, TABLES).forEach(index -> source.execute("UPDATE t%d SET tenant = 42".formatted(index)));
        sync.catchUp().stop();

        assertThat(connections.get() - before).isBetween(4L, (long) MAX_CONNECTIONS);
        IntStream.range(0, TABLES)
                .mapToObj(index -> "t" + index)
                .forEach(table -> assertThat(target.rows(table, "*", "1 = 1"))
                        .hasSize(2)
                        .isEqualTo(source.rows(table, "*", "tenant = 42")));
    }
}
