package io.penstock.sources.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.position.Transaction;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.log.Rollout;
import io.penstock.sources.vitess.log.StreamNotes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What checkpoints and progress rows hold. These texts must stay readable. */
class StoredVgtidTest {
    private static final Cascade CASCADE = new Cascade(new TableName("d", "p"), 3, true, List.of(2), "c", null);

    @Test
    void aPositionNeverMovesAShardBackAndKeepsRetiredOnes() {
        VitessPosition stored = VitessPosition.parse("vgtid-v1:-80=a:1-9;80-=b:1-4");
        Transaction replayed = new Transaction("vgtid-v1:-80=a:1-7".getBytes(UTF_8), 0, 1, 1);
        Transaction onNewShard = new Transaction("vgtid-v1:c0-=c:1-2".getBytes(UTF_8), 0, 1, 1);

        assertThat(List.of(stored.contains(replayed), stored.contains(onNewShard)))
                .containsExactly(true, false);
        assertThat(stored.plus(replayed).plus(onNewShard).text()).isEqualTo("vgtid-v1:-80=a:1-9;80-=b:1-4;c0-=c:1-2");
    }

    @Test
    void notesOfVersionTwo() {
        StreamNotes notes = new StreamNotes("ks", List.of("-80", "80-"), List.of(), List.of());

        assertThat(StreamNotes.parse("vitess-v2:AmtzAgMtODADODAtAAEBdAFj")).isEqualTo(notes);
        assertThat(StreamNotes.parse("vitess-v2:AmtzAQEwAQFkAXADAQECAWMA").cascades())
                .containsExactly(CASCADE);
    }

    @Test
    void notesOfVersionThree() {
        Cascade.Key key = new Cascade.Key(new TableName("", "p"), List.of("f"), List.of(new Cascade.Source("k", 2)));
        StreamNotes notes = new StreamNotes("ks", List.of("0"), List.of(CASCADE.by(key)), List.of());
        String text = "vitess-v3:AmtzAQEwAQFkAXADAQECAWMBAAFwAQFmAQFrAgA=";

        assertThat(StreamNotes.parse(text)).isEqualTo(notes);
        assertThat(StreamNotes.parse(notes.text())).isEqualTo(notes);
    }

    @Test
    void notesOfVersionFour() {
        TableName table = new TableName("", "t");
        Column key = MysqlCatalog.column("k", "int", null, false, false, null);
        List<Column> after = List.of(MysqlCatalog.column("n", "int", null, true, false, null), key);
        ColumnStep step = new ColumnStep(
                new TableSchema(table, List.of(key), List.of(0)),
                new TableSchema(table, after, List.of(1)),
                Map.of(),
                List.of("n"),
                Map.of("n", "7"));
        StreamNotes notes = new StreamNotes("ks", List.of("0"), List.of(), List.of(new Rollout(3, step, List.of("0"))));
        String text =
                "vitess-v4:AmtzAQEwAAEAAAAAAAAAAwABdAEBawdJTlRFR0VSA2ludAAHSU5URUdFUgAAACAAAAAAAAAAAQAAAXQCAW4HSU5URUdFUgNpbnQAB0lOVEVHRVIAAAAgAAAAAAEAAAFrB0lOVEVHRVIDaW50AAdJTlRFR0VSAAAAIAAAAAAAAAABAQABAW4BAW4BNwEBMA==";

        assertThat(notes.text()).isEqualTo(text);
        assertThat(StreamNotes.parse(text)).isEqualTo(notes);
    }
}
