package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code check} prints for a schema of many tables stays short, and what it gives to paste works. */
class CheckSummaryTest extends OrdersFixture {
    private static final int TABLES = 30;

    @Test
    void problemsThatAreAlikeComeOnceWithTheirSql() {
        IntStream.range(0, TABLES)
                .forEach(n -> source.execute("CREATE TABLE t%d (id integer PRIMARY KEY)".formatted(n)));
        String role = "reader_" + source.name();
        source.execute("CREATE ROLE %s LOGIN REPLICATION PASSWORD 'reader'".formatted(role));
        sync.tables("\"t*\":").without("orders").urls(source.server().url(source.name(), role, "reader"), target.url());

        Cli.Result refused = Cli.runHere("check", sync.file());

        assertThat(refused.output())
                .containsOnlyOnce("has no access")
                .contains("The same goes for public.t1, ", "and 17 more.");
        assertThat(refused.lastLine())
                .startsWith("MISSING_GRANT: The pipeline cannot start, because of 30 problems")
                .contains("`penstock check '%s'`".formatted(sync.file()));
        assertThat(Cli.runHere("check", sync.file(), "--all")
                        .output()
                        .lines()
                        .filter(line -> line.contains("has no access")))
                .hasSize(TABLES);
        refused.output().lines().filter(line -> line.startsWith("    GRANT")).forEach(source::execute);
        assertThat(Cli.runHere("check", sync.file()).output()).doesNotContain("has no access");

        sync.urls(source.url(), target.url());
        Cli.Result accepted = Cli.runHere("check", sync.file());
        assertThat(accepted.output().lines()).hasSizeLessThan(15);
        assertThat(accepted.output()).endsWith("The plan has 30 tables, and 1 warning.\nNo problems found.\n");
    }

    @Test
    void theReadmesFileFindsATenantsRows() {
        source.execute(
                "CREATE TABLE tenants (id integer PRIMARY KEY); ALTER TABLE orders ADD tenant integer REFERENCES tenants");
        Path file = Folders.write(
                sync.file(),
                Folders.read(Cli.HOME.resolve("README.md"))
                        .replaceFirst("(?s).*?```yaml\n(.*?)```.*", "$1")
                        .replace(", password: \"${SHOP_PASSWORD}\"", "")
                        .replace("postgres://app@db.example/shop", source.url())
                        .replace("postgres://sync@replica.example/shop_42", target.url()));
        assertThat(Cli.runHere("check", file).output())
                .contains("follows public.tenants")
                .endsWith("No problems found.\n");
    }

    @Test
    void onlyATableThatWasAnalysedHasAnEstimate() {
        assertThat(Cli.runHere("check", sync.file()).output()).doesNotContainPattern("\\d rows?\\b");
        source.execute("ANALYZE orders");
        assertThat(Cli.runHere("check", sync.file()).output()).contains("2 columns, an estimated 1 row\n");
    }
}
