package io.penstock.tests.conformance;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways in which rows enter and leave a scope, in SQL that every engine takes. */
final class MoveCases {
    private final Engine engine;
    private final int rowImage;

    private MoveCases(Engine engine, int rowImage) {
        this.engine = engine;
        this.rowImage = rowImage;
    }

    static List<Case> of(Engine engine) {
        return IntStream.range(0, engine.rowImageSettings("t").size())
                .mapToObj(rowImage -> new MoveCases(engine, rowImage))
                .flatMap(cases -> Stream.concat(cases.moves(), cases.absentColumns()))
                .filter(each -> engine.followsTruncate() || !each.title.contains("TRUNCATE"))
                .toList();
    }

    private Stream<Case> moves() {
        return Stream.of(
                moving("out, in and to NULL", "r = 'EU'"),
                moving("under NOT, where NULL is still out", "NOT (r = 'US')"),
                moving("judged by the source", "lower(r) LIKE 'e%'"),
                keys("key changes", "r = 'EU'"),
                keys("key changes without a filter", null),
                keys("key changes under a filter on the key", "id < 10"),
                small("TRUNCATE forgets what was held", "r = 'EU'")
                        .then("TRUNCATE TABLE $t; INSERT INTO $t VALUES (1, 'US', 0, %s), (9, 'EU', 0, 'x')"
                                .formatted(engine.largeText("a")))
                        .then("UPDATE $t SET r = 'EU' WHERE id = 1")
                        .then("UPDATE $t SET n = 5; TRUNCATE TABLE $t"),
                small("a row that is in and out again within a transaction", "r = 'EU'")
                        .then(
                                "UPDATE $t SET r = 'EU' WHERE id = 2; UPDATE $t SET r = 'US' WHERE id = 2; DELETE FROM $t WHERE id = 1;"
                                        + " INSERT INTO $t VALUES (1, 'EU', 7, 'again')"),
                small("a savepoint's work is undone", "r = 'EU'")
                        .then(
                                "BEGIN; UPDATE $t SET n = 1; SAVEPOINT s; DELETE FROM $t; ROLLBACK TO SAVEPOINT s; COMMIT"),
                small("columns are excluded, the filter's among them", "r = 'EU'")
                        .choosing("exclude", List.of("r", "big"), "id, n")
                        .then("UPDATE $t SET r = 'EU', n = 4 WHERE id = 2"),
                small("columns are listed", "n > 0")
                        .choosing("columns", List.of("big", "id"), "id, big")
                        .then("UPDATE $t SET n = 1"));
    }

    private Stream<Case> absentColumns() {
        return Stream.of(
                small("an unchanged large value stays, and moves in with its row", "r = 'EU'")
                        .then("UPDATE $t SET n = n + 1")
                        .then("UPDATE $t SET r = 'EU' WHERE id = 2")
                        .then("UPDATE $t SET n = 7; UPDATE $t SET big = %s WHERE id = 1; UPDATE $t SET n = 8"
                                .formatted(engine.largeText("c"))),
                small("the same without a filter", null)
                        .then("UPDATE $t SET n = n + 1")
                        .then("UPDATE $t SET id = id + 10"),
                small("the filter reads the absent column", "big LIKE 'a%'")
                        .then("UPDATE $t SET n = n + 1")
                        .then("UPDATE $t SET big = %s WHERE id = 1".formatted(engine.largeText("b"))),
                small("a read-back that misses is a move out", "n = 0 OR big LIKE 'z%'")
                        .then("UPDATE $t SET n = 1 WHERE id = 1")
                        .then("UPDATE $t SET n = 0"));
    }

    private Case moving(String title, String where) {
        return small(title, where)
                .then("UPDATE $t SET r = 'US' WHERE id = 1")
                .then("UPDATE $t SET r = 'EU' WHERE id IN (1, 2, 4)")
                .then("UPDATE $t SET r = NULL WHERE id = 1; DELETE FROM $t WHERE id = 3");
    }

    private Case keys(String title, String where) {
        return small(title, where)
                .then("UPDATE $t SET id = 11 WHERE id = 1; INSERT INTO $t VALUES (1, 'EU', 1, 'new')")
                .then("UPDATE $t SET id = 12, r = 'EU' WHERE id = 2; UPDATE $t SET id = 13, r = 'US' WHERE id = 3")
                .then(
                        "UPDATE $t SET id = 0 WHERE id = 1; UPDATE $t SET id = 1 WHERE id = 12; UPDATE $t SET id = 12 WHERE id = 0");
    }

    private Case small(String title, String where) {
        Case small = new Case(
                title + " (row image " + rowImage + ")",
                "CREATE TABLE $t (id integer PRIMARY KEY, r varchar(8), n integer, big text)",
                engine.omitWhenUnchanged("$t", "big"),
                engine.rowImageSettings("$t").get(rowImage),
                "INSERT INTO $t VALUES (1, 'EU', 0, %s), (2, 'US', 0, %s), (3, 'EU', 0, 'abc'), (4, NULL, 0, NULL)"
                        .formatted(engine.largeText("a"), engine.largeText("b")));
        return where == null ? small : small.where(where);
    }
}
