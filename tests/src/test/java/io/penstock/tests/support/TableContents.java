package io.penstock.tests.support;

import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;

/** What a table holds, by its columns' names, since a target does not follow their order. */
public record TableContents(List<String> columns, List<String> rows) {
    public static TableContents of(TestDatabase database, String table, String where) {
        List<String> columns = database.columns(table).stream().sorted().toList();
        return new TableContents(columns, database.rows(table, String.join(", ", columns), where));
    }

    public static TableContents of(TestDatabase database, String table) {
        return of(database, table, "1 = 1");
    }

    public static void assertHeldBy(TestDatabase copy, Map<String, TableContents> expected) {
        SoftAssertions.assertSoftly(softly -> expected.forEach((table, contents) ->
                softly.assertThat(of(copy, table)).as(table).isEqualTo(contents)));
    }
}
