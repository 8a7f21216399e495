package io.penstock.tests.mysql;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input gets its exit code and one sentence, before anything is created. */
class MysqlBadInputTest extends MysqlFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UNKNOWN_COLUMN          | Did you mean region? | regoin = 'EU'
            INVALID_FILTER          | syntax               | region = = 'EU'
            INVALID_FILTER          | syntax               | region = ?
            INVALID_FILTER          | group function       | count(*) > 0
            INVALID_FILTER          | semicolon            | true; DELETE FROM orders
            INVALID_FILTER          | brackets             | id = 1) OR (true
            INVALID_FILTER          | never closed         | region = 'EU\\'
            INVALID_FILTER          | never closed         | true /* comment
            INVALID_FILTER          | only some servers    | id = 1 /*! OR rand() */
            INVALID_FILTER          | typographic          | region = ‘EU’
            INVALID_FILTER          | zero date            | (day) IS NULL
            NONDETERMINISTIC_FILTER | now()                | day > now /**/ () - INTERVAL 1 DAY
            NONDETERMINISTIC_FILTER | unix_timestamp()     | id < unix_timestamp()
            NONDETERMINISTIC_FILTER | current time         | day = current_date
            NONDETERMINISTIC_FILTER | variable             | region = @@hostname
            NONDETERMINISTIC_FILTER | subquery             | id IN (SELECT 1)
            NONDETERMINISTIC_FILTER | LookUp()             | LookUp(id)
            """)
    void aBadFilter(ErrorCode code, String evidence, String where) {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, region text, day date NOT NULL)");
        source.execute(
                "CREATE FUNCTION lookup(n integer) RETURNS boolean READS SQL DATA RETURN (SELECT count(*) > n FROM orders)");
        sync.table("orders", where);

        assertCheckRefuses(code, "orders", evidence);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UNKNOWN_TABLE     | Did you mean Orders? | CREATE TABLE Orders (id integer PRIMARY KEY)
            NO_USABLE_KEY     | no primary key       | CREATE TABLE orders (id integer UNIQUE)
            NO_USABLE_KEY     | catalog hides        | CREATE TABLE orders (id enum('😀', 'a') PRIMARY KEY)
            UNSUPPORTED_TABLE | ENGINE = InnoDB      | CREATE TABLE orders (id integer PRIMARY KEY) ENGINE = MyISAM
            UNSUPPORTED_TABLE | not a table          | CREATE VIEW orders AS SELECT 1 AS id
            """)
    void aTableThatCannotBeFollowed(ErrorCode code, String evidence, String ddl) {
        source.execute(ddl);
        sync.wholeTable("orders");

        assertCheckRefuses(code, evidence);
    }

    @Test
    void aSystemVersionedTable() {
        useSourceOn(Servers.sharedMariaDb());
        source.execute(ORDERS + " WITH SYSTEM VERSIONING");
        sync.wholeTable("orders");

        assertCheckRefuses(ErrorCode.UNSUPPORTED_TABLE, "system-versioned");
    }

    /** Strict mode would let most of these round or cut a value without an error. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            int unsigned                   | int
            int                            | bigint unsigned
            decimal(10, 4)                 | decimal(20, 2)
            double                         | float
            double                         | double(10, 2)
            datetime(6)                    | datetime(3)
            datetime                       | date
            varchar(8)                     | char(8)
            varchar(8)                     | varchar(7)
            varchar(8)                     | varchar(8) CHARACTER SET latin1
            mediumtext                     | text
            varbinary(8)                   | binary(8)
            set('a', 'b')                  | set('b', 'a')
            enum('a', 'b')                 | enum('a')
            """)
    void aNarrowerTargetColumn(String sourceType, String targetType) {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, v %s)".formatted(sourceType));
        target.execute("CREATE TABLE orders (id integer PRIMARY KEY, v %s)".formatted(targetType));
        sync.wholeTable("orders");

        assertCheckRefuses(ErrorCode.TARGET_SHAPE, "its column v is");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            TARGET_SHAPE     | would merge keys | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_general_ci PRIMARY KEY)
            TARGET_SHAPE     | no primary       | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin)
            TARGET_SHAPE     | InnoDB           | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin PRIMARY KEY) ENGINE = MyISAM
            TARGET_SHAPE     | gets no value    | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin PRIMARY KEY, n integer NOT NULL)
            TARGET_SHAPE     | DROP TRIGGER     | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin PRIMARY KEY); CREATE TRIGGER edit BEFORE INSERT ON orders FOR EACH ROW SET NEW.id = 'x'
            TARGET_NOT_EMPTY | holds rows       | CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin PRIMARY KEY); INSERT INTO orders VALUES ('a')
            """)
    void aTargetTableThatCannotBeUsed(ErrorCode code, String evidence, String ddl) {
        source.execute("CREATE TABLE orders (id varchar(8) COLLATE utf8mb4_bin PRIMARY KEY)");
        target.execute(ddl);
        sync.wholeTable("orders");

        assertCheckRefuses(code, evidence);
    }

    /** A table outside the URL's database keeps its own, which on the same server is the table itself. */
    @Test
    void aTableIsNeverSyncedToItself() {
        MysqlDatabase third = MysqlDatabase.source(source.server());
        third.inOwnSession(ORDERS);
        sync.wholeTable(third.name() + ".orders");

        assertCheckRefuses(ErrorCode.BAD_PIPELINE_FILE, "to itself");
    }

    @Test
    void aWrongUrl() {
        source.execute(ORDERS);
        MysqlServer server = source.server();
        sync.wholeTable("orders").urls(server.url("nowhere"), target.url());
        assertCheckRefuses(ErrorCode.UNKNOWN_DATABASE, "nowhere");

        sync.urls(server.url(source.name(), "root", "hunter2"), target.url());
        assertCheckRefuses(ErrorCode.LOGIN_FAILED, "Access denied");

        sync.urls(
                source.url() + "?sslmode=verify-full&sslrootcert="
                        + Servers.sharedPostgres().caCertificate(),
                target.url());
        assertCheckRefuses(ErrorCode.LOGIN_FAILED, "sslrootcert");

        sync.urls(source.url() + "?sslmode=on", target.url());
        assertCheckRefuses(ErrorCode.BAD_PIPELINE_FILE, "verify-full");

        sync.urls(source.url().replace(":" + server.port(), ":" + Ports.pick()), target.url());
        assertCheckRefuses(ErrorCode.UNREACHABLE, "refused");
    }
}
