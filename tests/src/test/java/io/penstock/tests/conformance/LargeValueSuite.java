package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Values that are large beside the heap, which here allows a row 12 MB. */
public abstract class LargeValueSuite extends RevisionFixture {
    private static final Map<String, String> SMALL_HEAP =
            Map.of("PENSTOCK_JAVA_OPTS", "-Xmx192m -XX:TieredStopAtLevel=1 -XX:MaxDirectMemorySize=96m");
    private static final String HUGE = "repeat('x', 200000000)";
    private static final String DIGESTS = "SELECT concat(id, ' ', n, ' ', %s) FROM docs WHERE r = 'EU' ORDER BY id";

    protected abstract String longText();

    /** SQL for so many characters that compress badly, and differ with the row's id. */
    protected abstract String noise(int length);

    protected String digestOf(String column) {
        return "md5(%s)".formatted(column);
    }

    @Test
    void aHugeValuePassesUnlessItIsToBeDelivered() {
        createDocs();
        sync.table("docs", Map.of("where", EU, "exclude", List.of("spare")));
        String refusal;
        try (Cli job = Cli.start(SMALL_HEAP, "run", sync.file())) {
            job.awaitWhileRunning("the job is live", () -> job.output().contains("live"));
            source.execute("INSERT INTO docs VALUES (1, 'EU', 0, 'small', %s)".formatted(HUGE));
            source.execute("INSERT INTO docs VALUES (2, 'US', 0, %s, NULL)".formatted(HUGE));
            source.execute("UPDATE docs SET n = 1 WHERE id = 1");
            awaitEqual(job);
            assertThat(target.query("SELECT body FROM docs")).containsExactly("small");

            source.execute("INSERT INTO docs VALUES (3, 'EU', 0, repeat('y', 100000000), NULL)");
            Wait.patiently("the job stops")
                    .untilAsserted(
                            () -> assertThat(job.isAlive()).as(job::output).isFalse());
            refusal = job.awaitExit().lastLine();
            assertThat(refusal).startsWith("ROW_TOO_LARGE: ").contains("docs", "it takes 96 MB");
            assertThat(target.query("SELECT id FROM docs")).containsExactly("1");
        }

        String heap = refusal.replaceFirst(".*PENSTOCK_JAVA_OPTS=(-Xmx\\w+).*", "$1");
        try (Cli job = Cli.start(Map.of("PENSTOCK_JAVA_OPTS", heap + " -XX:TieredStopAtLevel=1"), "run", sync.file())) {
            awaitEqual(job);
        }
    }

    @Test
    protected void rowsAtTheLimitPassOneAfterAnotherAndThroughABackup() {
        createDocs();
        String noise = noise(11_500_000);
        source.execute("INSERT INTO docs SELECT id, 'EU', 0, %s, NULL FROM (SELECT n AS id FROM %s) AS ids"
                .formatted(noise, engine().series(6)));
        sync.table("docs", EU).backup(Map.of());
        assertSucceeds("run", sync.file(), "--until-caught-up");
        source.execute("INSERT INTO docs SELECT id, 'EU', 0, %s, NULL FROM (SELECT n + 6 AS id FROM %s) AS ids"
                .formatted(noise, engine().series(8)));
        source.execute("UPDATE docs SET n = 1, body = concat('z', body) WHERE id <= 2");
        assertSucceeds("run", sync.file(), "--until-caught-up");
        assertThat(digestsIn(target)).hasSize(14).isEqualTo(digestsIn(source));

        TestDatabase restored = newTarget();
        assertSucceeds("backup", "compact", sync.backupPath());
        assertSucceeds("restore", sync.backupPath(), "--target", restored.url());
        assertThat(digestsIn(restored)).isEqualTo(digestsIn(source));
    }

    private void createDocs() {
        source.execute("CREATE TABLE docs (id integer PRIMARY KEY, r varchar(8), n integer, body %1$s, spare %1$s)"
                .formatted(longText()));
    }

    private void awaitEqual(Cli job) {
        List<String> wanted = digestsIn(source);
        job.awaitWhileRunning("the rows arrive", () -> digestsIn(target).equals(wanted));
    }

    private List<String> digestsIn(TestDatabase database) {
        return database.query(DIGESTS.formatted(digestOf("body")));
    }

    private static void assertSucceeds(Object... arguments) {
        try (Cli command = Cli.start(SMALL_HEAP, arguments)) {
            Cli.Result result = command.awaitExit();
            assertThat(result.exitCode()).as(result.output()).isZero();
        }
    }
}
