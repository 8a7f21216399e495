package io.penstock.sources.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.position.Transaction;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.log.StreamNotes;
import io.penstock.sources.vitess.log.UnnamedColumns;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What checkpoints and progress rows hold. These texts must stay readable. */
class StoredVgtidTest {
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
        StreamNotes notes =
                new StreamNotes("ks", List.of("-80", "80-"), List.of(), List.of(new UnnamedColumns.Entry("t", "c")));

        assertThat(StreamNotes.parse("vitess-v2:AmtzAgMtODADODAtAAEBdAFj")).isEqualTo(notes);
        assertThat(notes.text()).isEqualTo("vitess-v2:AmtzAgMtODADODAtAAEBdAFj");
    }
}
