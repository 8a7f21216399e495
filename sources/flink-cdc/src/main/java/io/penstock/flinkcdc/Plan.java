package io.penstock.flinkcdc;

import io.penstock.job.stream.LiveScope;
import io.penstock.model.Endpoint;
import io.penstock.model.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.Oracle;
import io.penstock.sources.engine.SourceEngine;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.function.SerializableSupplier;

/** A scope that its database has accepted, and the ways to ask that database about rows. */
record Plan(Scope scope, Connector connector, SerializableSupplier<Oracle> oracles, RowLookup.Factory lookups) {
    Plan {
        scope.tables().forEach(table -> new TableReader(table, connector).requireExactKey());
    }

    /** For a database that Penstock has an engine for. */
    static Plan of(String name, Endpoint endpoint, List<TableRequest> tables) {
        Connector connector = Connector.of(endpoint);
        LiveScope live = LiveScope.plan(name, endpoint, tables);
        live.scope().tables().forEach(table -> connector.checkTable(endpoint, table));
        SourceEngine engine = live.engine();
        return new Plan(live.scope(), connector, engine::openOracle, engine::openLookup);
    }

    static Plan of(String name, JdbcLogin login, List<TableRequest> tables) {
        return new Plan(
                JdbcPlanner.plan(name, login, tables), new JdbcCdc(), Undecided::new, () -> new JdbcLookup(login));
    }

    /** Leaves every verdict to a read-back. */
    private static final class Undecided implements Oracle {
        @Override
        public Optional<List<Verdict>> judge(TablePlan table, List<Row> rows) {
            return Optional.of(Collections.nCopies(rows.size(), Verdict.UNKNOWN));
        }

        @Override
        public List<byte[]> generate(TablePlan table, int place, List<Row> rows) {
            return Collections.nCopies(rows.size(), Row.ABSENT);
        }

        @Override
        public void close() {}
    }
}
