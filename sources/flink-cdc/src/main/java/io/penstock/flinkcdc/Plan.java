package io.penstock.flinkcdc;

import io.penstock.connector.stream.LiveScope;
import io.penstock.flinkcdc.jdbc.JdbcLogin;
import io.penstock.flinkcdc.jdbc.JdbcLookup;
import io.penstock.flinkcdc.jdbc.JdbcPlanner;
import io.penstock.flinkcdc.jdbc.JdbcWatch;
import io.penstock.flinkcdc.watch.BinlogWatch;
import io.penstock.flinkcdc.watch.PostgresWatch;
import io.penstock.flinkcdc.watch.SourceWatch;
import io.penstock.model.access.Endpoint;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.SourceEngine;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A scope that its database has accepted, and the ways to ask that database about rows.
 *
 * @param tls null over JDBC, whose URL only the driver understands
 * @param watches given the connector's Debezium properties
 */
record Plan(
        Scope scope,
        Connector connector,
        @Nullable ConnectorTls tls,
        SerializableSupplier<FilterEvaluator> evaluators,
        RowLookup.Factory lookups,
        Function<Properties, SourceWatch.Start> watches) {
    Plan {
        scope.tables().forEach(table -> new TableReader(table, connector).requireExactKey());
    }

    /** Makes the plan for a database that Penstock has an engine for. */
    static Plan of(String name, Endpoint endpoint, List<TableRequest> tables, boolean allowsCascades) {
        Connector connector = Connector.of(endpoint);
        LiveScope live = LiveScope.plan(name, endpoint, tables);
        Scope scope = live.scope();
        scope.tables().forEach(table -> connector.checkTable(endpoint, table));
        SourceEngine engine = live.engine();
        boolean isPostgres = endpoint.engine().equals("postgres");
        if (!isPostgres && !allowsCascades) {
            MysqlCdc.requireNoCascade(endpoint, scope);
        }
        return new Plan(
                scope,
                connector,
                ConnectorTls.of(endpoint),
                engine::openEvaluator,
                engine::openLookup,
                debezium -> isPostgres
                        ? PostgresWatch.start(
                                endpoint, scope, PostgresCdc.checkedPublication(endpoint, scope, debezium))
                        : BinlogWatch.start(engine, scope));
    }

    static Plan of(String name, JdbcLogin login, List<TableRequest> tables) {
        Scope scope = JdbcPlanner.plan(name, login, tables);
        return new Plan(
                scope,
                new JdbcCdc(),
                null,
                Undecided::new,
                () -> new JdbcLookup(login),
                debezium -> JdbcWatch.start(login, scope));
    }

    /** Leaves every verdict to a read-back. */
    private static final class Undecided implements FilterEvaluator {
        @Override
        public Optional<List<Verdict>> judge(TablePlan table, List<Row> rows) {
            return Optional.of(Collections.nCopies(rows.size(), Verdict.UNKNOWN));
        }

        @Override
        public List<byte[]> generate(TablePlan table, int place, List<Row> rows) {
            return Collections.nCopies(rows.size(), Row.ABSENT);
        }

        @Override
        public List<byte[]> canonical(Column column, Link.Wrapper form, List<byte[]> cells) {
            throw new IllegalStateException("A connector's tables have no links");
        }

        @Override
        public void close() {}
    }
}
