package io.penstock.sources.mysql.shared.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.FilterEvaluator;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has the source run a filter over a {@link StandInQuery}. */
public final class MysqlFilterEvaluator implements FilterEvaluator {
    /** Well below any usual max_allowed_packet, even with every byte escaped. */
    private static final long MAX_QUESTION_BYTES = 256 * 1024;

    private final Session session;
    private final Map<TablePlan, Optional<StandInQuery>> standIns = new HashMap<>();

    public MysqlFilterEvaluator(Session session) {
        this.session = session;
    }

    @Override
    public Optional<List<Verdict>> judge(TablePlan table, List<Row> rows) {
        try {
            boolean mariaDb = MysqlConnector.isMariaDb(session);
            StandInQuery standIn = standIns.computeIfAbsent(
                            table, unknown -> StandInQuery.of(table.source(), requireNonNull(table.filter()), mariaDb))
                    .orElse(null);
            if (standIn == null) {
                return Optional.of(Collections.nCopies(rows.size(), Verdict.UNKNOWN));
            }
            if (rows.stream()
                            .mapToLong(row -> standIn.places().stream()
                                    .mapToLong(place -> row.cell(place).length)
                                    .sum())
                            .sum()
                    > MAX_QUESTION_BYTES) {
                return Optional.empty();
            }
            Verdict[] verdicts = new Verdict[rows.size()];
            Arrays.fill(verdicts, Verdict.OUTSIDE);
            session.queryAsIs(standIn.sqlFor(rows), row -> row.getInt(1))
                    .forEach(number -> verdicts[number - 1] = Verdict.MATCHES);
            return Optional.of(List.of(verdicts));
        } catch (SQLException e) {
            if (MysqlErrors.isPassing(e) || MysqlErrors.isDenied(e)) {
                throw session.failure("evaluate the filter of " + table.name(), e);
            }
            return Optional.empty();
        }
    }

    /** The catalog does not print an expression faithfully enough to run it, so such a row is read back. */
    @Override
    public List<byte[]> generate(TablePlan table, int place, List<Row> rows) {
        return Collections.nCopies(rows.size(), Row.ABSENT);
    }

    @Override
    public void close() {
        session.close();
    }
}
