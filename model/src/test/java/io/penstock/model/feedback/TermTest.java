package io.penstock.model.feedback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TermTest {
    @Test
    void aJobCanFenceItsOwnWritersButNotItsSuccessor() {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        Term old = Term.ofEpoch(3).next(now);
        long first = old.epochAfter(3, "it");
        long second = old.epochAfter(first, "it");
        long taken = Term.ofEpoch(second).next(now.minusSeconds(3600)).epochAfter(second, "it");

        assertThat(List.of(3L, first, second, taken)).isSorted().doesNotHaveDuplicates();
        assertThatThrownBy(() -> old.epochAfter(taken, "it")).hasMessageContaining("a newer job");
        assertThat(Term.ANY.epochAfter(taken, "it")).isEqualTo(taken + 1);
    }
}
