package io.penstock.tests.vitess;

import static io.penstock.tests.conformance.Case.filter;

import io.penstock.tests.conformance.Case;
import java.util.ArrayList;
import java.util.List;

/** Filters that tablets apply, wholly or in part, and some that they would get wrong. */
final class PushdownCases {
    private static final String[] REGIONS = {"'eu'", "'US'", "'EU '", "'Éu'", "'EU'", "NULL", "''", "'ß'", "'a\\\\_'"};
    private static final String[] NUMBERS = {"1", "-5", "2", "0", "7", "NULL", "-6"};

    private PushdownCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (String collation : List.of("0900_ai_ci", "0900_as_cs", "0900_bin", "general_ci", "bin")) {
            for (String where : List.of("v = 'EU'", "v IN ('ss', 'eu', 'a\\_')", "NOT (v = 'EU' OR v IS NULL)")) {
                cases.add(filter("varchar(8) COLLATE utf8mb4_" + collation, where, REGIONS));
            }
        }
        cases.add(filter("varchar(8) CHARACTER SET latin1", "v = 'éu'", REGIONS));
        cases.add(filter("enum('US', 'EU', '2')", "v = 'EU' OR v = '2'", "'EU'", "'US'", "3"));
        cases.add(filter("enum('US', 'EU')", "v = 2", "'EU'", "'US'"));
        for (String where : List.of(
                "v = -5 OR v = 2",
                "v > -6 AND v <> 2",
                "v NOT IN (1, 2)",
                "v BETWEEN 1 AND 2 AND v + 0 > 1",
                "v NOT BETWEEN 0 AND 2",
                "NOT (v < 2 AND v > 0)",
                "NOT v >= 1.5",
                "v IS NULL",
                "v = 1 AND v > 0 OR v = 7",
                "v = 1 OR id = 4")) {
            cases.add(filter("integer", where, NUMBERS));
        }
        cases.add(filter("decimal(6, 2)", "v >= 0.5 AND v IN (0.50, 10, -1)", "0.5", "0.49", "10", "-1"));
        cases.add(filter("date", "v = '2025-03-10'", "'2025-03-10'", "'2025-03-11'", "NULL"));
        return cases;
    }
}
