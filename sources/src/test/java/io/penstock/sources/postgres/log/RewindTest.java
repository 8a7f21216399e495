package io.penstock.sources.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RewindTest {
    private final Rewind rewind = new Rewind();

    @Test
    void goesBackToTheLastDeliveryWithTheDescriptionsOfThatMoment() {
        give("B1", "Raaaa old", "I1", "Raaaa newer", "I2", "C1", "B2", "Raaaa newest");
        rewind.delivered();
        give("I3", "C2", "B3");

        List<String> expected = List.of("Raaaa newer", "B2", "Raaaa newest", "I3", "C2", "B3");
        rewind.goBack();
        assertThat(take(3)).isEqualTo(expected.subList(0, 3));
        rewind.goBack();
        assertThat(take(Integer.MAX_VALUE)).isEqualTo(expected);
    }

    @Test
    void isImpossibleUntilTheFirstDeliveryAndWhileALargeTransactionIsUndelivered() {
        give("B1", "C1");
        assertThat(rewind.isPossible()).isFalse();
        give("B2", "Raaaa", "I".repeat(9 << 20));
        rewind.delivered();
        assertThat(rewind.isPossible()).isFalse();

        give("C2");
        rewind.delivered();

        assertThat(rewind.isPossible()).isTrue();
        rewind.goBack();
        assertThat(take(Integer.MAX_VALUE)).containsExactly("Raaaa");
    }

    private void give(String... messages) {
        Stream.of(messages).map(UTF_8::encode).forEach(rewind::note);
    }

    private List<String> take(int most) {
        return Stream.generate(rewind::next)
                .limit(most)
                .takeWhile(Objects::nonNull)
                .map(message -> {
                    rewind.note(message);
                    return UTF_8.decode(message).toString();
                })
                .toList();
    }
}
