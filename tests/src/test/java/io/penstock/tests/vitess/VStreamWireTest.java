package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import io.penstock.tests.vitess.BareEvent.Change;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Records what a real vtgate sends under a pushed filter. A failure here means that Vitess has changed. */
class VStreamWireTest {
    private static final String RULE = "select * from wire where region = 'EU'";

    private final VitessCluster cluster = Servers.sharedVitess();

    @BeforeEach
    void createTable() throws SQLException {
        cluster.setVindexes(Map.of("wire", List.of("id")));
        execute("CREATE TABLE wire (id int PRIMARY KEY, region varchar(8), note varchar(8))");
        execute("INSERT INTO wire (id, region, note) VALUES (1, 'EU', 'old'), (2, 'US', 'old')");
    }

    @AfterEach
    void dropTable() throws SQLException {
        execute("DROP TABLE IF EXISTS wire");
    }

    @Test
    void aMoveInHasBothImages() throws SQLException {
        assertThat(changes(eventsOf("UPDATE wire SET region = 'EU' WHERE id = 2")))
                .containsExactly(new Change(List.of("2", "US", "old"), List.of("2", "EU", "old")));
    }

    @Test
    void aMoveOutHasBothImages() throws SQLException {
        assertThat(changes(eventsOf("UPDATE wire SET region = 'US' WHERE id = 1")))
                .containsExactly(new Change(List.of("1", "EU", "old"), List.of("1", "US", "old")));
    }

    @Test
    void anUpdateInsideHasBothImages() throws SQLException {
        assertThat(changes(eventsOf("UPDATE wire SET note = 'new' WHERE id = 1")))
                .containsExactly(new Change(List.of("1", "EU", "old"), List.of("1", "EU", "new")));
    }

    @Test
    void anUpdateOutsideHasNoRowButMovesThePosition() throws SQLException {
        assertThat(eventsOf("UPDATE wire SET note = 'new' WHERE id = 2"))
                .extracting(BareEvent::type)
                .containsExactly("BEGIN", "FIELD", "VGTID", "COMMIT");
    }

    @Test
    void theVgtidFallsAfterTheRowsAndBeforeTheCommit() throws SQLException {
        List<BareEvent> events = eventsOf(
                "BEGIN", "UPDATE wire SET note = 'new' WHERE id = 1", "DELETE FROM wire WHERE id = 1", "COMMIT");

        assertThat(events)
                .extracting(BareEvent::type)
                .containsExactly("BEGIN", "FIELD", "ROW", "ROW", "VGTID", "COMMIT");
        assertThat(events)
                .extracting(BareEvent::shard)
                .containsOnly(events.get(2).shard());
        Map<String, String> vgtid = events.get(4).positions();
        assertThat(vgtid).containsOnlyKeys("-80", "80-");

        // It covers the rows before it, so a stream from there does not repeat them.
        execute("INSERT INTO wire (id, region, note) VALUES (1, 'EU', 'next')");
        assertThat(changes(firstTransactionAfter(vgtid)))
                .containsExactly(new Change(List.of(), List.of("1", "EU", "next")));
    }

    /** Returns all that is sent for one transaction on one shard. */
    private List<BareEvent> eventsOf(String... statements) throws SQLException {
        Map<String, String> before = BareVStream.positions(cluster);
        execute(statements);
        return firstTransactionAfter(before);
    }

    /** Skips what the tablets write for themselves, which has no FIELD. */
    private List<BareEvent> firstTransactionAfter(Map<String, String> positions) {
        List<BareEvent> group = new ArrayList<>();
        CompletableFuture<List<BareEvent>> first = new CompletableFuture<>();
        try (BareVStream stream = new BareVStream(cluster, positions, "wire", RULE, event -> {
            group.add(event);
            if (List.of("COMMIT", "DDL", "OTHER").contains(event.type())) {
                if (group.stream().anyMatch(member -> member.type().equals("FIELD"))) {
                    first.complete(List.copyOf(group));
                }
                group.clear();
            }
        })) {
            Wait.until("a transaction on the table", () -> {
                stream.checkAlive();
                return first.isDone();
            });
        }
        return first.join();
    }

    private static List<Change> changes(List<BareEvent> events) {
        return events.stream().flatMap(event -> event.changes().stream()).toList();
    }

    private void execute(String... statements) throws SQLException {
        try (Connection connection = cluster.connect()) {
            for (String sql : statements) {
                Sql.execute(connection, sql);
            }
        }
    }
}
