package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.row.Row;
import io.penstock.tests.support.LogProbe;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** What the binlog's reader makes of ALTER TABLE, against what the server has made of it. */
class AlterStatementTest extends MysqlFixture {
    private static final String STRICT = "SET sql_mode = 'STRICT_TRANS_TABLES'";
    private static final String DEFINITIONS = """
            integer DEFAULT 7 NOT NULL
            int(11) unsigned NOT NULL DEFAULT '4294967295' COMMENT 'DEFAULT 1'
            tinyint DEFAULT -128
            bigint DEFAULT (+5)
            int(5) zerofill DEFAULT 007
            bool DEFAULT TRUE NOT NULL
            tinyint(1) DEFAULT false
            smallint UNSIGNED DEFAULT 0 NOT NULL CHECK (c7 >= 0)
            mediumint NOT NULL
            numeric(10, 2) DEFAULT '1.5'
            decimal(4, 4) DEFAULT -.25
            decimal(6, 2) DEFAULT -0.00
            decimal NOT NULL
            decimal(5, 3) NOT NULL
            double precision DEFAULT 0.1e0 NOT NULL
            double DEFAULT '-123456789.123456789'
            double(8, 2) DEFAULT '12'
            float DEFAULT 1.1
            float(53) NOT NULL
            bit DEFAULT b'1'
            bit(10) DEFAULT 5
            bit(3) NOT NULL
            year DEFAULT 2024
            year NOT NULL
            date DEFAULT '2024-02-29'
            datetime(6) DEFAULT '2024-02-29 23:59:58.12' NOT NULL
            datetime DEFAULT '2024-02-29' ON UPDATE CURRENT_TIMESTAMP
            timestamp(3) NOT NULL DEFAULT '2024-02-29 23:00:00.5'
            timestamp NULL ON UPDATE CURRENT_TIMESTAMP
            timestamp
            time(2) DEFAULT '23:59:01.5'
            time NOT NULL
            varchar(20) DEFAULT 'it''s \\\\ "so"\\n ' NOT NULL
            varchar(4) DEFAULT 'é😀'
            varchar(4) DEFAULT 'NULL'
            varchar(4) DEFAULT NULL
            character varying(4) BINARY DEFAULT ''
            char(5) CHARACTER SET latin1 DEFAULT "a  "
            char CHARSET utf8 COLLATE utf8_bin DEFAULT 'ß'
            varchar(3) NOT NULL
            varchar(3) DEFAULT 'x' INVISIBLE
            longtext DEFAULT ('a b') NOT NULL
            text NOT NULL
            json DEFAULT ('{}')
            json
            enum('a''b', 'c\\\\d ', 'E') DEFAULT 'E'
            enum('first', 'second') NOT NULL
            enum('a', '😀')
            set('a', 'b', 'c') DEFAULT 'a,c'
            set('a') NOT NULL
            binary(3) DEFAULT 'a'
            varbinary(3) DEFAULT x'00ff'
            binary(2) NOT NULL
            longblob NOT NULL
            geometrycollection
            integer /*!99999 DEFAULT 5 */
            integer /*!50000 DEFAULT 5 */
            """;

    // The words of the refusal, and the statements. The session is not strict unless they make it so.
    private static final String UNPROVEN = """
            does not tell      | ALTER TABLE $t ADD c datetime DEFAULT CURRENT_TIMESTAMP
            does not tell      | ALTER TABLE $t ADD c integer DEFAULT (id + 1)
            does not tell      | ALTER TABLE $t ADD c decimal(4, 1) DEFAULT 1.25
            does not tell      | ALTER TABLE $t ADD c datetime DEFAULT '2024-01-01 00:00:00.7'
            does not tell      | ALTER TABLE $t ADD c date NOT NULL
            does not tell      | ALTER TABLE $t ADD c enum('a', 'A') DEFAULT 'A'
            does not tell      | SET NAMES latin1; ALTER TABLE $t ADD c varchar(8) DEFAULT 'é'
            does not tell      | SET time_zone = SYSTEM; ALTER TABLE $t ADD c timestamp NULL DEFAULT '2024-01-01 00:00:00'
            AUTO_INCREMENT     | ALTER TABLE $t ADD c integer NOT NULL AUTO_INCREMENT UNIQUE
            AUTO_INCREMENT     | ALTER TABLE $t MODIFY id integer NOT NULL AUTO_INCREMENT
            may have become    | SET explicit_defaults_for_timestamp = 0; ALTER TABLE $t MODIFY at timestamp
            can replace NULL   | ALTER TABLE $t MODIFY s varchar(20) CHARACTER SET latin1 NOT NULL
            character set      | ALTER TABLE $t MODIFY s varchar(20)
            varchar(8) to      | ALTER TABLE $t MODIFY s varchar(7) CHARACTER SET latin1
            varchar(8) to char | ALTER TABLE $t CHANGE s s char(20) CHARACTER SET latin1
            generated          | ALTER TABLE $t MODIFY twice integer
            of its key         | ALTER TABLE $t DROP id
            another has had    | ALTER TABLE $t ADD c integer; ALTER TABLE $t DROP at; ALTER TABLE $t ADD AT integer
            columns or rows    | ALTER TABLE $t ADD c varchar(2); ALTER TABLE $t DROP c, DEFAULT CHARSET latin1
            differ             | ALTER TABLE $t DROP twice; SET sql_log_bin = 0; ALTER TABLE $t RENAME COLUMN at TO at2
            """;

    @Test
    void oldRowsGetJustWhatTheServerGaveThem() {
        List<String> definitions = new ArrayList<>(DEFINITIONS.lines().toList());
        if (source.server().isMariaDb()) {
            definitions.addAll(List.of("uuid DEFAULT '123E4567e89b12d3a456426614174000'", "text DEFAULT 'plain'"));
        }
        source.execute(ORDERS + "; INSERT INTO orders VALUES (1, 'EU')");
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.inOwnSession(
                    STRICT,
                    IntStream.range(0, definitions.size())
                            .mapToObj(index -> "ADD COLUMN c%d %s".formatted(index, definitions.get(index)))
                            .collect(Collectors.joining(", ", "ALTER TABLE orders ", "")),
                    "ALTER TABLE orders ALTER c0 SET DEFAULT 8, ALTER c1 DROP DEFAULT",
                    // Naming the columns with ON UPDATE keeps their values.
                    "UPDATE orders SET id = 2, c26 = c26, c28 = c28");

            // The server's row image has what it gave the row, in the form that every other cell has.
            Row logged = log.catchUp().rowsOf("orders").get(0);
            SoftAssertions.assertSoftly(softly -> IntStream.range(0, definitions.size())
                    .forEach(index -> softly.assertThat(log.fillOf("orders", "c" + index))
                            .as(definitions.get(index))
                            .isEqualTo(logged.text(2 + index))));
        }
    }

    @Test
    void whatMayHaveChangedAValueHasTheTableCopiedAgain() {
        List<String> cases = new ArrayList<>(UNPROVEN.lines().toList());
        cases.addAll(
                source.server().isMariaDb()
                        ? List.of(
                                "can replace NULL | " + STRICT + "; ALTER TABLE $t MODIFY at timestamp NOT NULL",
                                "does not tell | SET sql_mode = EMPTY_STRING_IS_NULL; ALTER TABLE $t ADD c char DEFAULT ''",
                                "can replace NULL | " + STRICT
                                        + "; SET STATEMENT sql_mode = '' FOR ALTER TABLE $t MODIFY s varchar(8) CHARSET latin1 NOT NULL")
                        : List.of(
                                "does not tell | ALTER TABLE $t ADD c text DEFAULT ''",
                                "columns or rows | ALTER TABLE $t ADD c integer /*M! DEFAULT 5 */"));
        SoftAssertions softly = new SoftAssertions();
        for (int index = 0; index < cases.size(); index++) {
            String table = "t" + index;
            String[] parts = cases.get(index).replace("$t", table).split(" +\\| ");
            source.execute(
                    "CREATE TABLE %1$s (id integer PRIMARY KEY, s varchar(8) CHARACTER SET latin1, at timestamp NULL, n integer, twice integer AS (n * 2) STORED); INSERT INTO %1$s (id) VALUES (0)"
                            .formatted(table));
            try (LogProbe log = new LogProbe(sync.without("t" + (index - 1)).wholeTable(table))) {
                source.inOwnSession(parts[1].split("; "));
                softly.assertThatCode(() -> log.assertRefuses(ErrorCode.SCHEMA_CHANGED, table, parts[0]))
                        .as(parts[1])
                        .doesNotThrowAnyException();
            }
        }
        softly.assertAll();
    }

    @Test
    void rowsAreReadByTheColumnsOfTheirTimeHoweverFarBehindTheReaderIs() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, a varchar(2), b integer unsigned, c integer)");
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.inOwnSession(
                    "INSERT INTO orders VALUES (1, 'é', 4294967295, -1)",
                    "ALTER TABLE orders ADD x enum('p', 'q') DEFAULT 'q' AFTER b, MODIFY b integer unsigned FIRST, CHANGE c c2 integer AFTER x",
                    "INSERT INTO orders VALUES (4294967294, 2, 'ß', 'p', -2)",
                    "ALTER TABLE orders DROP b, MODIFY A varchar(300), ADD INDEX (c2)",
                    "INSERT INTO orders VALUES (3, 'longer', 'q', -3)",
                    "ALTER TABLE orders DROP COLUMN x, RENAME COLUMN c2 TO c3",
                    "INSERT INTO orders VALUES (4, '', -4)");

            assertThat(log.catchUp().columnsOf("orders")).isEqualTo(source.columns("orders"));
            assertThat(log.rowsOf("orders"))
                    .map(row ->
                            IntStream.range(0, row.size()).mapToObj(row::text).collect(Collectors.joining(" ")))
                    .containsExactly("1 é 4294967295 -1", "4294967294 2 ß p -2", "3 longer q -3", "4  -4");
        }
    }
}
