package io.penstock.job.selection;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import java.util.List;
import org.junit.jupiter.api.Test;

class RuleTest {
    @Test
    void aMissingTableIsNotOfferedAsItsOwnSpelling() {
        List<TableName> tables = List.of(new TableName("staging", "orders"), new TableName("shop", "items"));

        assertThat(problemOf("orders", tables)).doesNotContain("Did you mean");
        assertThat(problemOf("itemz", tables)).contains("Did you mean items?");
    }

    private static String problemOf(String name, List<TableName> tables) {
        NameRules naming = new NameRules(List.of("shop"), NameRules.LetterCase.EXACT, true);
        return Rule.of(new TableRequest(name, null, List.of(), List.of()), naming, tables)
                .matchesNothing(tables)
                .getMessage();
    }
}
