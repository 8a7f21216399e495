package io.penstock.sources.postgres.position;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    @Test
    void seesWhatEndedBeforeItAcrossAWrapOfTheIds() {
        long wrap = 1L << 32;
        Snapshot snapshot = Snapshot.parse("%d:%d:%d,%d".formatted(wrap - 2, wrap + 10, wrap - 2, wrap + 5));

        assertThat(Stream.of(wrap - 3, wrap - 1, wrap + 9)).allMatch(xid -> snapshot.sees(xid.intValue()));
        assertThat(Stream.of(wrap - 2, wrap + 5, wrap + 10, wrap + 11)).noneMatch(xid -> snapshot.sees(xid.intValue()));
    }
}
