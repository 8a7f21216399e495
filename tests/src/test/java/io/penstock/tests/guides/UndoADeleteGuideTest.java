package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.events.Event;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class UndoADeleteGuideTest extends GuideFixture {
    private static final Pattern ROW = Pattern.compile("\\{\"id\".*}");

    UndoADeleteGuideTest() {
        super("undo-a-delete.md");
    }

    @Test
    void theDeletedRowsComeBackAndLaterWritesStay() {
        source.execute(SHOP);
        try (Sync sync = new Sync(source, target).table("orders", EU).backup(Map.of())) {
            sync.start().catchUp();
            guide.replace("pipeline.yaml", sync.file())
                    .replace("/var/backups/shop", sync.backupPath())
                    .replace("postgres://app@db.example/shop", source.urlWithoutTls())
                    .replace("2026-03-01T14:00:00Z", moment());
            List<String> expected = new ArrayList<>(source.rows("orders", "*", "id IN (7, 8)"));
            source.execute("DELETE FROM orders WHERE id IN (7, 8)");
            source.execute("UPDATE orders SET total = 2 WHERE id = 6; INSERT INTO orders VALUES (10, 'EU', 5)");
            List<String> damaged = source.rows("orders", "*", ALL);
            expected.addAll(damaged);
            sync.catchUp();

            guide.runHere("savepoint");
            String listing = guide.runHere("backup changes");
            String commit = firstDelete(sync);
            assertThat(listing).contains(commit);
            assertThat(rowsIn(listing)).containsExactlyInAnyOrderElementsOf(rowsIn(guide.take("text", "")));

            guide.replace("12.345", commit).runHere("restore");
            assertThat(source.rows("orders", "*", ALL)).as("after the dry run").isEqualTo(damaged);

            guide.runHere("restore");
            assertThat(source.rows("orders", "*", ALL)).containsExactlyInAnyOrderElementsOf(expected);
            sync.catchUp().assertTargetEqualsSource();
            guide.assertFollowedToTheEnd();
        }
    }

    private static String firstDelete(Sync sync) {
        String json = Guide.succeeded(
                Cli.runHere("backup", "changes", sync.backupPath(), "--table", "orders", "--op", "delete", "--json"));
        return Event.parse(json).get(0).get("commit").asText();
    }

    private static List<String> rowsIn(String listing) {
        return ROW.matcher(listing).results().map(MatchResult::group).toList();
    }
}
