package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Django;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Django project moves from MySQL to Postgres under load, through the real commands. */
@Tag("long")
class DjangoAcrossEnginesTest extends TargetFixture {
    /** Django compares these columns with values of the types that it would give them on Postgres. */
    private static final String TYPES = """
            "*": {types: {is_active: boolean, is_staff: boolean, is_superuser: boolean, last_login: timestamptz, date_joined: timestamptz,
                          action_time: timestamptz, expire_date: timestamptz, applied: timestamptz}}
            shop_order: {types: {id: uuid, paid: boolean, placed: timestamptz, deliver_at: time, address: inet, details: jsonb}}
            shop_line: {types: {order_id: uuid, serial: bigint}}
            """;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itLogsInAndInsertsThereAfterTheCutover(boolean madeByMigrations) {
        between(MysqlDatabase.source(Servers.sharedMysql()), PostgresDatabase.target(Servers.sharedPostgres()));
        Django.SHOP.run(source, "migrate");
        if (madeByMigrations) {
            Django.SHOP.run(target, "migrate");
            sync.wholeTable("*");
        } else {
            sync.tables(TYPES).onTarget("create", "full");
        }

        try (Cli load = Django.SHOP.start(source, "load")) {
            load.awaitWhileRunning("there are users to copy", () -> newestUser(source) > 10);
            try (Cli run = Cli.start("run", sync.file(), "--replace")) {
                run.awaitWhileRunning("it is live", () -> run.output().contains("live: "));
                long goal = newestUser(source) + 20;
                load.awaitWhileRunning("more users arrive", () -> newestUser(target) > goal);
                load.kill();
                assertThat(succeeding("cutover")).contains("The target is ready");
                assertThat(run.awaitExit().exitCode()).isZero();
            }
        }

        List<String> tables = source.query("SHOW TABLES");
        assertThat(tables)
                .hasSize(12)
                .allSatisfy(table -> assertThat(target.number("SELECT count(*) FROM " + table))
                        .isEqualTo(source.number("SELECT count(*) FROM " + table)));
        assertThat(
                        target.query(
                                "SELECT concat_ws(' ', replace(id::text, '-', ''), paid::integer, to_char(placed, 'YYYY-MM-DD HH24:MI:SS.US')) FROM shop_order"))
                .containsExactlyInAnyOrderElementsOf(
                        source.query("SELECT concat_ws(' ', replace(id, '-', ''), paid, placed) FROM shop_order"));

        long logged = target.number("SELECT count(*) FROM django_admin_log");
        Django.SHOP.run(target, "work");
        assertThat(target.number("SELECT count(*) FROM django_admin_log")).isEqualTo(logged + 2);
        assertThat(target.number("SELECT id FROM auth_user WHERE username = 'newcomer'"))
                .isGreaterThan(newestUser(source));
    }

    private static long newestUser(TestDatabase database) {
        return database.number("SELECT coalesce(max(id), 0) FROM auth_user");
    }
}
