package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Wait;
import org.junit.jupiter.api.Test;

/** A server that is not strict stores an empty value for what an ENUM lacks, and a strict one refuses to be given it. */
class EnumErrorValueTest extends MysqlFixture {
    @Test
    void itArrivesByTheCopyTheLogAndAPartialUpdateAndHidesNoOtherFault() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, e enum('a', 'b') NOT NULL, n integer);
                CREATE TABLE keyed (e enum('a', 'b') PRIMARY KEY, n integer UNIQUE);
                INSERT INTO orders VALUES (1, 'none', 1), (2, 'a', 2); INSERT INTO keyed VALUES ('none', 1), ('a', 2)""");
        sync.wholeTable("orders").wholeTable("keyed").start().catchUp().assertTargetEqualsSource();

        source.execute("""
                INSERT INTO orders VALUES (3, 'none', 3); SET binlog_row_image = MINIMAL;
                UPDATE orders SET e = 'none' WHERE id = 2; DELETE FROM keyed WHERE n = 1; SET binlog_row_image = FULL""");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(target.query("SELECT id FROM orders WHERE e = 0")).hasSize(3);

        target.execute("ALTER TABLE orders MODIFY n tinyint");
        source.execute("INSERT INTO orders VALUES (4, 'none', 300)");
        Wait.until("the job ends", sync::hasEnded);
        assertThat(targetIds()).containsExactly("1", "2", "3");
    }
}
