package io.penstock.tests.mysql;

import io.penstock.tests.conformance.DdlSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import java.util.List;

public class MysqlDdlTest extends DdlSuite {
    private static final String PARTITIONED =
            "CREATE TABLE $t ($columns) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (20)) | ";

    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String rename(String table, String newName) {
        return "RENAME TABLE %s TO %s".formatted(table, newName);
    }

    @Override
    protected List<String> ownCases() {
        String withEnum = "CREATE TABLE $t ($columns, mood enum('sad', 'glad') DEFAULT 'sad') | ";
        return List.of(
                "ALTER TABLE $t ADD more integer DEFAULT 3 FIRST",
                "ALTER TABLE $t MODIFY note varchar(20) AFTER id",
                "ALTER TABLE $t MODIFY n varchar(30); UPDATE $t SET n = 'text' WHERE id = 9",
                "ALTER TABLE $t MODIFY note varchar(4)",
                "ALTER TABLE $t MODIFY id bigint",
                "UPDATE $t SET r = 'eu' WHERE id = 9; ALTER TABLE $t MODIFY r varchar(8) COLLATE utf8mb4_bin",
                "ALTER TABLE $t DROP PRIMARY KEY, ADD PRIMARY KEY (id, r)",
                // As gh-ost ends.
                "CREATE TABLE _$t_gho LIKE $t; ALTER TABLE _$t_gho ADD more integer DEFAULT 1; INSERT INTO _$t_gho SELECT *, 2 FROM $t;"
                        + " RENAME TABLE $t TO _$t_del, _$t_gho TO $t; DROP TABLE _$t_del",
                withEnum + "ALTER TABLE $t MODIFY mood enum('mad', 'glad', 'sad') DEFAULT 'mad'",
                withEnum + "ALTER TABLE $t MODIFY mood enum('sad', 'glad', 'mad') DEFAULT 'mad'",
                "CREATE TABLE $t ($columns, parent integer, FOREIGN KEY (parent) REFERENCES $t (id) ON DELETE CASCADE)"
                        + " | UPDATE $t SET parent = 2 WHERE id = 9; DELETE FROM $t WHERE id = 2",
                PARTITIONED + "ALTER TABLE $t TRUNCATE PARTITION low",
                PARTITIONED + "ALTER TABLE $t DROP PARTITION low");
    }
}
