package io.penstock.job.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableShape;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.split.EnumeratorState;
import io.penstock.sources.split.Split;
import io.penstock.sources.split.SplitSerializer;
import io.penstock.sources.state.CopyCursor;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Checkpoints outlive the code that wrote them, so these bytes must stay readable. */
class StoredSplitsTest {
    private static final Split.Chunk CHUNK =
            new Split.Chunk(7, -2, new Row(new byte[][] {Row.cellOf("é"), Row.cellOf("")}), null);
    private static final String LOG_BYTES =
            "02" + "016c" + "0170" + "016e" + "010168" + "01" + "0000000000000005" + "03";
    private static final String CHUNK_BYTES =
            "00" + "0000000000000007" + "fffffffffffffffe" + "01" + "02" + "04c3a9" + "02" + "00";

    private static final String DEFINITION = "t a b c";
    private static final String DEFINITION_BYTES = "07" + "74206120622063";

    @Test
    void splitsOfVersionsThreeAndFour() throws IOException {
        Column column = new Column(
                "c",
                ValueKind.OTHER,
                "t",
                "o",
                new PortableType(PortableType.Family.TEXT, 3, 0),
                true,
                false,
                new Column.Generation("g", List.of(1)));
        TableShape shape = new TableShape(
                List.of(column),
                List.of("c"),
                Map.of("c", List.of(new TypeDefinition(TypeDefinition.Kind.TYPE, "s", "t", null))));

        assertThat(read(3, CHUNK_BYTES)).isEqualTo(CHUNK);
        assertThat(read(3, "01" + "0000000000000007")).isEqualTo(new Split.EmittedChunk(7, null));
        assertThat(read(3, "03" + "0000000000000007" + "0000000000000005" + "0166"))
                .isEqualTo(new Split.StoredChunk(7, 5, "f", ""));
        assertSplit(CHUNK_BYTES, CHUNK);
        assertSplit(
                "01" + "0000000000000007" + "01" + "0174" + "0172",
                new Split.EmittedChunk(7, new PenstockException.Outdated("t", "r")));
        assertSplit(
                "03" + "0000000000000007" + "0000000000000005" + "0166" + "0173",
                new Split.StoredChunk(7, 5, "f", "s"));
        String shapes = "01" + "0000000000000005" + "01" + "0163" + "054f54484552" + "0174" + "01016f" + "0454455854"
                + "00000003" + "00000000" + "01" + "00" + "0101670101" + "010163" + "01" + "0163" + "01" + "0454595045"
                + "0173" + "0174" + "00";
        StoredLog log = new StoredLog(
                "l",
                new LogStart("p", "n"),
                Map.of(5L, 3),
                Map.of(5L, shape),
                Map.of(
                        "s",
                        ScopeState.of(ScopeDefinition.parse(DEFINITION), "h", null)
                                .withCopyUndone()));
        assertThat(read(3, LOG_BYTES + shapes + "01" + "01" + "0173" + DEFINITION_BYTES))
                .isEqualTo(new Split.Log(log));
        assertSplit(
                "02" + "016c" + "0170" + "016e" + "01" + "0000000000000005" + "03" + shapes + "01" + "0173"
                        + DEFINITION_BYTES + "010168" + "00" + "01" + "01" + "09" + "01" + "0000000000000005" + "01"
                        + "010361"
                        + "00" + "0163",
                new Split.Log(log.withEachScope(scope -> scope.withGainedColumn()
                        .withChunks(9)
                        .withCursor(5, new CopyCursor(new Row(new byte[][] {Row.cellOf("a")}), false, "c")))));
    }

    @Test
    void theEnumeratorsStateOfVersionThree() throws IOException {
        EnumeratorState state =
                new EnumeratorState("l", "d", true, List.of(300L), null, 8, List.of(CHUNK), List.of(7L));
        byte[] bytes = HexFormat.of()
                .parseHex("016c" + "0164" + "01" + "01ac02" + "00" + "0000000000000008" + "01" + CHUNK_BYTES + "0107");

        assertThat(new EnumeratorState.Serializer(new FirstReleaseSplits()).deserialize(3, bytes))
                .isEqualTo(state);
        assertThat(new EnumeratorState.Serializer(new FirstReleaseSplits()).serialize(state))
                .isEqualTo(bytes);
    }

    @Test
    void aNewerVersionIsRefused() {
        assertThatThrownBy(() -> new SplitSerializer(new FirstReleaseSplits()).deserialize(5, new byte[0]))
                .rootCause()
                .hasMessageContaining("version 5");
    }

    private static Split read(int version, String hex) throws IOException {
        return new SplitSerializer(new FirstReleaseSplits())
                .deserialize(version, HexFormat.of().parseHex(hex));
    }

    private static void assertSplit(String hex, Split split) throws IOException {
        assertThat(read(4, hex)).isEqualTo(split);
        assertThat(HexFormat.of().formatHex(new SplitSerializer(new FirstReleaseSplits()).serialize(split)))
                .isEqualTo(hex);
    }
}
