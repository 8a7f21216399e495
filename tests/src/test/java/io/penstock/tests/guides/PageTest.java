package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageTest {
    private static final String CHECK = "```sh\n./penstock check a.yaml   # changes nothing\n```\n";

    @Test
    void commentsAndNamesAreNoSteps() {
        Page page = new Page(CHECK + "`check` may advise `ALTER SYSTEM`, or a grant on the schema `penstock`.");

        assertThat(page.take("sh", "./penstock check")).isEqualTo("./penstock check a.yaml");
        page.assertAllTaken();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "```sh\nrm a.yaml\n```\n",
                "```\nrm a.yaml\n```\n",
                "```sql\nVACUUM;\n```\n",
                "Run `./penstock remove\na.yaml`.\n",
                "Run `SELECT now()`.\n"
            })
    void aNewStepIsNoticedWhereverItStands(String step) {
        Page after = new Page(CHECK + step);
        after.take("sh", "./penstock check");

        assertThatThrownBy(after::assertAllTaken).isInstanceOf(AssertionError.class);
        assertThatThrownBy(() -> new Page(step + CHECK).take("sh", "./penstock check"))
                .isInstanceOf(AssertionError.class);
    }
}
