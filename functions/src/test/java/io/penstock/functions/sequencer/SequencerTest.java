package io.penstock.functions.sequencer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Move;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequencerTest {
    private static final int LANES = 3;
    private static final int ELEMENTS = 60_000;

    @TempDir
    Path spill;

    /** Lanes arrive in bursts that are far larger than the memory bound. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void restoresTheLogsOrderHoweverTheLanesInterleave(long seed) {
        Random random = new Random(seed);
        List<Deque<Element>> lanes = IntStream.range(0, LANES)
                .<Deque<Element>>mapToObj(lane -> new ArrayDeque<>())
                .toList();
        List<Element> sent = new ArrayList<>();
        for (long sequence = 1; sequence <= ELEMENTS; sequence++) {
            if (sequence == ELEMENTS || random.nextInt(500) == 0) {
                for (int lane = 0; lane < LANES; lane++) {
                    lanes.get(lane).add(new Marker(sequence, lane, LANES, Map.of(), Map.of()));
                }
            } else if (random.nextInt(50) == 0) {
                // A read-back's miss leaves its key's lane as a horizon.
                int lane = random.nextInt(LANES);
                sent.add(new Element.Horizon(sequence, 0, "later", lane));
                lanes.get(lane).add(sent.get(sent.size() - 1));
            } else {
                Element element =
                        random.nextInt(10) == 0 ? new Element.Commit(sequence, null) : write(sequence, random);
                lanes.get(Lanes.of(element, LANES)).add(element);
                sent.add(element);
            }
        }

        List<Element> received = new ArrayList<>();
        try (Sequencer sequencer = new Sequencer(LANES, spill, 10_000)) {
            while (lanes.stream().anyMatch(lane -> !lane.isEmpty())) {
                Deque<Element> lane = lanes.get(random.nextInt(LANES));
                for (int burst = random.nextInt(15_000); burst > 0 && !lane.isEmpty(); burst--) {
                    sequencer.accept(lane.remove(), received::add);
                }
            }
            assertThat(sequencer.isEmpty()).isTrue();
        }

        assertThat(received).last().isInstanceOf(Marker.class);
        received.removeIf(Marker.class::isInstance);
        assertThat(received.equals(sent))
                .as("seed %d gives the elements in order, unchanged", seed)
                .isTrue();
    }

    private static Element write(long sequence, Random random) {
        Row row = new Row(new byte[][] {Row.cellOf("x".repeat(random.nextInt(200))), Row.NULL, Row.ABSENT});
        return new Element.Write(
                sequence, new RowKey(1, Row.cellOf("k" + random.nextInt(1000))), Move.STAYS, row, null);
    }
}
