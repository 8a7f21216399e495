package io.penstock.sources.mysql.shared.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.common.Refusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Has the source run a filter over a {@link StandInQuery}. */
public final class MysqlFilterEvaluator implements FilterEvaluator {
    /** A size that is well below any usual max_allowed_packet, even with every byte escaped. */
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
    public List<byte[]> canonical(Column column, Link.Wrapper form, List<byte[]> cells) {
        MysqlType type = MysqlType.of(column);
        boolean ofBytes = type.family() == MysqlType.Family.BYTES;
        String value = ofBytes ? "unhex(substr(unhex(cell), 3))" : type.collated("CONVERT(unhex(cell) USING utf8mb4)");
        List<byte[]> forms = new ArrayList<>();
        while (forms.size() < cells.size()) {
            StringJoiner document = new StringJoiner("\",\"", "[\"", "\"]");
            for (int next = forms.size(); next < cells.size() && document.length() < MAX_QUESTION_BYTES; next++) {
                document.add(HexFormat.of().formatHex(cells.get(next)));
            }
            String sql =
                    "SELECT %s FROM JSON_TABLE('%s', '$[*]' COLUMNS (n FOR ORDINALITY, cell longtext CHARACTER SET ascii PATH '$')) AS given ORDER BY n"
                            .formatted(form.around(value), document);
            forms.addAll(session.call(
                    "compare values of " + column.name(),
                    () -> session.queryAsIs(
                            sql,
                            row -> Optional.ofNullable(row.getBytes(1))
                                    .orElseThrow(() -> Refusals.tooLongToCompare(column)))));
        }
        return forms;
    }

    @Override
    public void close() {
        session.close();
    }
}
