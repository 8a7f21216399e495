package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.Scope;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sync;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The three rules of a sink, and what the target itself refuses. */
class MysqlTargetTest extends MysqlFixture {
    @Test
    void aRejectedRowIsNamedAndNothingIsClampedEvenOnALaxServer() {
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), u integer); INSERT INTO orders VALUES (1, 'EU', 1)");
        target.execute("CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8) NOT NULL, u integer UNIQUE)");
        sync.wholeTable("orders").start().catchUp();

        source.execute("INSERT INTO orders VALUES (2, 'EU', 2), (3, NULL, 3)");
        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "the column r of the row (id)=(3)");

        target.execute("ALTER TABLE orders MODIFY r varchar(8)");
        sync.start().catchUp();
        source.execute("UPDATE orders SET r = 'US' WHERE id = 1");
        sync.catchUp();
        target.execute("ALTER TABLE orders MODIFY u tinyint");
        source.execute("INSERT INTO orders VALUES (4, 'EU', 4), (5, 'EU', 300)");
        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "the column u of the row (id)=(5)", "out of range");

        target.execute("ALTER TABLE orders MODIFY u integer");
        sync.start().catchUp();
        source.execute("INSERT INTO orders VALUES (6, 'secret', 1)");
        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "unique index");
        assertThat(targetIds()).containsExactly("1", "2", "3", "4", "5");
    }

    @Test
    void aTargetThatWasPutBackIsRefused() {
        startOrders();
        target.execute("CREATE TABLE last_night AS SELECT * FROM penstock_progress");
        source.execute("UPDATE orders SET r = 'EU'");
        sync.catchUp().stop();

        target.execute(
                "DELETE FROM orders WHERE id = 2; DELETE FROM penstock_progress; INSERT INTO penstock_progress SELECT * FROM last_night");

        sync.start().assertRefuses(ErrorCode.TARGET_DIVERGED, "behind the checkpoint");
    }

    /** The older job's connection is ended too, since it may hold row locks. */
    @Test
    void anOlderWriterIsFenced() {
        startOrders();
        TargetEngine engine = sync.pipeline().scopes().get(0).targetEngine();
        Scope scope = LogProbe.plan(sync);
        Progress progress = sync.stop().progress();
        TargetSession.Advance advance =
                new TargetSession.Advance(Phase.LIVE, true, progress.position(), progress.horizon(), null, Map.of());

        try (TargetSession paused = engine.openSession(scope, progress.lineage())) {
            paused.reshape(progress.epoch(), scope);
            paused.apply(scope.tables().get(0), new TableChanges(true, List.of(), List.of(), List.of()), true);
            source.execute("UPDATE orders SET r = 'eu'");
            sync.start().catchUp().assertTargetEqualsSource();
        }
        try (TargetSession older = engine.openSession(scope, progress.lineage())) {
            assertThatThrownBy(() -> older.commit(progress.epoch(), advance))
                    .hasMessageContaining("a newer job has taken");
        }
    }

    @Test
    void aTriggerAddedToARunningTargetNeverTakesEffect() {
        startOrders();
        target.execute("CREATE TRIGGER edit BEFORE INSERT ON orders FOR EACH ROW SET NEW.r = 'edited'");

        source.execute("INSERT INTO orders VALUES (3, 'EU')");

        sync.assertRefuses(ErrorCode.TARGET_SHAPE, "DROP TRIGGER");
        assertThat(targetIds()).containsExactly("1");
    }

    /** Each has types and collations that the other lacks. */
    @Test
    void mysqlAndMariaDbCanBeEachOthersTarget() {
        source.execute(
                "CREATE TABLE orders (id varchar(8) PRIMARY KEY, j json, g geometrycollection); INSERT INTO orders VALUES ('a', '[1.5]', NULL)");
        MysqlDatabase middle = MysqlDatabase.target(Servers.sharedMariaDb());
        middle.execute(
                "CREATE TABLE hosts (id uuid PRIMARY KEY, a inet6, n varchar(8) COLLATE utf8mb4_uca1400_ai_ci); INSERT INTO hosts VALUES (uuid(), '::1', 'é')");
        try (Sync first = new Sync(source, middle);
                Sync second = new Sync(middle, target)) {
            first.wholeTable("orders").start().catchUp();
            second.wholeTable("orders").wholeTable("hosts").start().catchUp();
            source.execute("INSERT INTO orders VALUES ('b ', '{}', st_geomfromtext('GEOMETRYCOLLECTION(POINT(1 2))'))");

            first.catchUp().assertTargetEqualsSource();
            second.catchUp().assertTargetEqualsSource();
        } finally {
            middle.release();
        }
    }
}
