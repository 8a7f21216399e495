package io.penstock.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.table.Row;
import io.penstock.sources.engine.LogStart;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Checkpoints outlive the code that wrote them, so these bytes must stay readable. */
class StoredFormatTest {
    private static final Split.Chunk CHUNK =
            new Split.Chunk(7, -2, new Row(new byte[][] {Row.cellOf("é"), Row.cellOf("")}), null);
    private static final String CHUNK_BYTES =
            "00" + "0000000000000007" + "fffffffffffffffe" + "01" + "02" + "04c3a9" + "02" + "00";

    @Test
    void splitsOfVersionOne() throws IOException {
        assertSplit(CHUNK_BYTES, CHUNK);
        assertSplit("01" + "0000000000000007", new Split.EmittedChunk(7));
        assertSplit(
                "02" + "016c" + "0170" + "016e" + "010168" + "01" + "0000000000000005" + "03",
                new Split.Log("l", new LogStart("p", "n"), "h", Map.of(5L, 3)));
    }

    @Test
    void theCopysStateOfVersionOne() throws IOException {
        CopyState state = new CopyState("l", "d", true, List.of(300L), null, 8, List.of(CHUNK), List.of(7L));
        byte[] bytes = HexFormat.of()
                .parseHex("016c" + "0164" + "01" + "01ac02" + "00" + "0000000000000008" + "01" + CHUNK_BYTES + "0107");

        assertThat(new CopyState.Serializer().deserialize(1, bytes)).isEqualTo(state);
        assertThat(new CopyState.Serializer().serialize(state)).isEqualTo(bytes);
    }

    @Test
    void aNewerVersionIsRefused() {
        assertThatThrownBy(() -> new SplitSerializer().deserialize(2, new byte[0]))
                .rootCause()
                .hasMessageContaining("version 2");
    }

    private static void assertSplit(String hex, Split split) throws IOException {
        assertThat(new SplitSerializer().deserialize(1, HexFormat.of().parseHex(hex)))
                .isEqualTo(split);
        assertThat(HexFormat.of().formatHex(new SplitSerializer().serialize(split)))
                .isEqualTo(hex);
    }
}
