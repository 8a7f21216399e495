package io.penstock.functions.scope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.functions.sequencer.Lanes;
import io.penstock.model.row.RowKey;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagedStoreTest {
    private static final List<String> STEMS = List.of("", "", "", "9999", "-", "0", "7\u00ff", "a", "1234567", "1.");

    private static final class Stored implements KeyedStore {
        final Map<RowKey, byte[]> values = new HashMap<>();

        @Override
        public byte[] get(RowKey key) {
            return values.get(key);
        }

        @Override
        public void put(RowKey key, byte[] value) {
            values.compute(key, (same, before) -> value);
        }

        @Override
        public Stream<RowKey> keys() {
            return List.copyOf(values.keySet()).stream();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 20_000, 1L << 30})
    void itIsAMapWhoseKeysFollowTheirGroups(long heapBytes) {
        Random random = new Random(heapBytes);
        Stored below = new Stored();
        Stored wanted = new Stored();
        PagedStore store = new PagedStore(below, Lanes::groupOfHash, heapBytes);
        for (int step = 0; step < 60_000; step++) {
            String digits = random.nextInt(20) == 0 ? "" : Integer.toString(random.nextInt(1 << random.nextInt(21)));
            RowKey key = key(random.nextInt(2), STEMS.get(random.nextInt(STEMS.size())) + digits);
            assertThat(store.get(key)).isEqualTo(wanted.get(key));
            byte[] value = random.nextInt(3) == 0 ? null : new byte[] {(byte) random.nextInt(40)};
            store.put(key, value);
            wanted.put(key, value);
        }
        store.flush();

        // As after a change of parallelism, each half has the pages of its own groups.
        for (int half = 0; half < 2; half++) {
            int own = half;
            Stored moved = new Stored();
            below.keys().filter(key -> halfOf(key) == own).forEach(key -> moved.put(key, below.get(key)));
            PagedStore restored = new PagedStore(moved, Lanes::groupOfHash, heapBytes);
            List<RowKey> keys = wanted.keys().filter(key -> halfOf(key) == own).toList();
            assertThat(restored.keys().collect(Collectors.toSet()).equals(Set.copyOf(keys)))
                    .isTrue();
            keys.forEach(key -> assertThat(restored.get(key)).isEqualTo(wanted.get(key)));
            keys.forEach(key -> restored.put(key, null));
            restored.flush();
            assertThat(moved.values).isEmpty();
        }
    }

    @Test
    void countedKeysShareTheirPages() {
        Stored below = new Stored();
        PagedStore store = new PagedStore(below, Lanes::groupOfHash, 1 << 20);
        IntStream.range(100_000, 200_000).forEach(id -> store.put(key(1, Integer.toString(id)), new byte[1]));
        store.flush();

        assertThat(below.values).hasSize(Lanes.MAX_PARALLELISM);
    }

    @Test
    void theStoredBytesNeverChange() {
        Stored below = new Stored();
        PagedStore store = new PagedStore(below, Lanes::groupOfHash, 0);
        store.put(key(1, "1234567"), new byte[] {9});
        store.flush();

        assertThat(below.keys()
                        .map(key -> HexFormat.of().formatHex(key.bytes()) + " "
                                + HexFormat.of().formatHex(below.get(key))))
                .containsExactly("0000000c0105 00000001000000010910e0e000");
    }

    private static int halfOf(RowKey key) {
        return Lanes.groupOfHash(key.hashCode()) % 2;
    }

    private static RowKey key(long table, String text) {
        return new RowKey(table, (text + "\u00ff").getBytes(ISO_8859_1));
    }
}
