package io.penstock.tests.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.penstock.api.PenstockSource;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is wrong with a statement is said when it is submitted, as the innermost cause, which is all that the SQL client prints. */
class SqlRefusalTest {
    private static PostgresDatabase source;

    @BeforeAll
    static void createShop() {
        source = PostgresDatabase.source(Servers.sharedPostgres());
        source.execute(
                Manual.SHOP
                        + "; CREATE TABLE keyless (n int); CREATE SCHEMA billing; CREATE TABLE billing.\"Odd name\" (id int PRIMARY KEY)");
    }

    @AfterAll
    static void release() {
        assertThat(source.query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
        source.release();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'name' = 'n',     |                                   | Missing required options are: name
            'table' =         | 'wher' = 'x', 'table' =           | Unsupported options: wher
            'name' = 'n'      | 'name' = 'a b'                    | BAD_OPTION: Cannot use the source: its name may have
            'orders'          | 'order'                           | UNKNOWN_TABLE: Cannot find the table order
            'orders'          | 'orders', 'where' = 'regon = 1'   | regon
            'orders'          | 'orders', 'where' = ' '           | the filter of orders is blank
            'orders'          | 'orders', 'where' = 'now() > now()' | NONDETERMINISTIC_FILTER
            'orders'          | 'orders', 'password' = 'x'        | it has two passwords
            id BIGINT         | id INT                            | id is bigint, which INT NOT NULL cannot hold, so declare it as BIGINT
            DECIMAL(12, 2)    | DECIMAL(12, 1), region VARCHAR(7) | so declare it as DECIMAL(12, 2); region is character varying(8), which VARCHAR(7)
            DECIMAL(12, 2)    | DOUBLE                            | which DOUBLE cannot hold
            DECIMAL(12, 2)    | DECIMAL(12, 2) NOT NULL           | amount is numeric(12,2) or NULL
            amount            | amont                             | UNKNOWN_COLUMN: Cannot find the column amont in public.orders. Did you mean amount?
            KEY (id)          | KEY (id, amount)                  | Declare PRIMARY KEY (`id`) NOT ENFORCED
            , PRIMARY KEY (id) NOT ENFORCED |                     | Declare PRIMARY KEY (`id`) NOT ENFORCED
            """)
    void aWrongDefinition(String right, String wrong, String words) {
        assertThat(definition()).contains(right);
        assertThat(refusal(Map.of(), definition().replace(right, Objects.toString(wrong, ""))))
                .contains(words);
    }

    @ParameterizedTest
    @CsvSource({
        "execution.checkpointing.interval, '', without checkpoints",
        "execution.checkpointing.unaligned.enabled, true, with unaligned checkpoints",
        "execution.checkpointing.mode, AT_LEAST_ONCE, with at-least-once checkpoints",
        "parallelism.default, 129, at a parallelism above 128"
    })
    void aWrongSetting(String key, String value, String words) {
        assertThat(refusal(Map.of(key, value), definition())).startsWith("BAD_OPTION: Cannot run Penstock " + words);
        assertThatThrownBy(() -> PenstockSource.of("n", source.url())
                        .table("orders")
                        .addTo(new UserJob("", Map.of(key, value)).environment()))
                .hasMessageContaining(words);
    }

    @Test
    void theCatalogShowsTablesAndChangesNothing() {
        UserJob job = new UserJob();
        job.sql("CREATE CATALOG shop WITH ('type' = 'penstock', 'url' = '%s')".formatted(source.url()));
        job.sql("USE CATALOG shop");

        assertThat(job.sql("SHOW DATABASES")).containsExactly("billing", "public");
        assertThat(job.sql("SHOW TABLES")).containsExactly("customers", "keyless", "orders", "products");
        assertThat(job.sql("SHOW CREATE TABLE billing.`Odd name`").get(0))
                .contains("`id` INT NOT NULL", "PRIMARY KEY (`id`)")
                .containsPattern("'name' = 'shop_odd_name_[0-9a-f]{8}'");
        assertThat(job.tables().explainSql("SELECT amount FROM orders")).contains("project=[amount, id]");
        assertThatThrownBy(() -> job.sql("DESCRIBE keyless")).hasMessageStartingWith("NO_USABLE_KEY");
        assertThatThrownBy(() -> job.sql("DROP TABLE orders"))
                .rootCause()
                .hasMessageStartingWith("Cannot change the catalog shop");
    }

    private static String definition() {
        return "CREATE TABLE t (id BIGINT, amount DECIMAL(12, 2), PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'penstock', 'name' = 'n', 'url' = '%s', 'table' = 'orders')"
                .formatted(source.url());
    }

    private static String refusal(Map<String, String> options, String definition) {
        Throwable failure = catchThrowable(() -> {
            try (UserJob job = new UserJob("", options)) {
                job.sql(definition);
                job.keep("sink", "SELECT * FROM t").start();
            }
        });
        return ExceptionUtils.findThrowable(failure, cause -> cause.getCause() == null)
                .orElseThrow()
                .getMessage()
                .replaceAll("\\s+", " ");
    }
}
