package io.penstock.model.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            regoin, region, true
            Orders, orders, true
            referenced_by, referenced-by, true
            public.order, public.orders, true
            id, at, false
            user, name, false
            public.items, public.teams, false
            target, tables, false
            """)
    void onlyANearMissIsSuggested(String typed, String known, boolean isNear) {
        assertThat(Spelling.suggest(typed, List.of(known))).isEqualTo(isNear ? " Did you mean " + known + "?" : "");
    }
}
