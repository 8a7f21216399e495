package io.penstock.sources.postgres.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Evaluates over text arrays that are cast to each column's own type and collation. It touches no table. */
public final class PostgresFilterEvaluator implements FilterEvaluator {
    // The query gives NULL if the expression calls none of the user's functions.
    private static final String CALLS_NEWER_FUNCTION = """
            SELECT bool_or(age(p.xmin) < age(d.xmin))
            FROM pg_attribute a JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum,
              regexp_matches(d.adbin::text, ':(?:op)?funcid (\\d+)', 'g') AS called JOIN pg_proc p ON p.oid = called[1]::oid
            WHERE a.attrelid = to_regclass(?) AND a.attname = ?::text AND a.attgenerated = 's' AND p.oid >= 16384
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')
            """;

    private final Session session;
    private final Set<Map.Entry<TablePlan, Column>> builtIn = new HashSet<>();

    public PostgresFilterEvaluator(Session session) {
        this.session = session;
    }

    @Override
    public Optional<List<Verdict>> judge(TablePlan table, List<Row> rows) {
        Filter filter = requireNonNull(table.filter());
        try {
            return Optional.of(
                    evaluate(session, table.source(), Filter.enclose(filter.sql()) + " IS TRUE", filter.inputs(), rows)
                            .stream()
                            .map(result -> "t".equals(result.text(0)) ? Verdict.MATCHES : Verdict.OUTSIDE)
                            .toList());
        } catch (SQLException e) {
            if (!PostgresErrors.isAboutValue(e) && !PostgresErrors.is(e, "23")) {
                throw session.failure("evaluate the filter of " + table.name(), e);
            }
            return Optional.empty();
        }
    }

    @Override
    public List<byte[]> generate(TablePlan table, int place, List<Row> rows) {
        Column column = table.source().columns().get(place);
        Column.Generation generation = requireNonNull(column.generation());
        return session.call(
                "compute %s of %s".formatted(column.name(), table.name()),
                () -> mayHaveOtherValues(table, column)
                        ? Collections.nCopies(rows.size(), Row.ABSENT)
                        : evaluate(
                                        session,
                                        table.source(),
                                        PostgresSql.cast(generation.sql(), column),
                                        generation.inputs(),
                                        rows)
                                .stream()
                                .map(result -> result.cell(0))
                                .toList());
    }

    /** A cell that is no text stays as it is, and so equals only its like. */
    @Override
    public List<byte[]> canonical(Column column, Link.Wrapper form, List<byte[]> cells) {
        String sql = "SELECT %s FROM %s ORDER BY n"
                .formatted(form.around("(" + PostgresSql.cast("c0", column) + ")"), PostgresSql.given(1));
        String[] texts = cells.stream()
                .map(cell -> SourceEncoding.isUnreadable(cell) ? null : new String(cell, UTF_8))
                .toArray(String[]::new);
        List<byte[]> forms = session.call(
                "compare values of " + column.name(),
                () -> session.query(sql, row -> Row.cellOf(row.getString(1)), (Object) texts));
        return IntStream.range(0, cells.size())
                .mapToObj(index -> texts[index] == null ? cells.get(index) : forms.get(index))
                .toList();
    }

    /** A stored value stays as it was computed when its function is replaced, so from then on only the row itself can tell. */
    private boolean mayHaveOtherValues(TablePlan table, Column column) throws SQLException {
        if (builtIn.contains(Map.entry(table, column))) {
            return false;
        }
        Optional<Boolean> replaced = SearchPath.ours(
                session,
                () -> session.queryOne(
                        CALLS_NEWER_FUNCTION,
                        row -> Optional.ofNullable(row.getObject(1, Boolean.class)),
                        PostgresSql.quote(table.name()),
                        column.name()));
        if (replaced.isEmpty()) {
            builtIn.add(Map.entry(table, column));
        }
        return replaced.orElse(false);
    }

    /** Returns the expression's value for each row, as a row of one cell. */
    static List<Row> evaluate(
            Session session, TableSchema table, String expression, List<Integer> inputs, List<Row> rows)
            throws SQLException {
        // An expression that reads no column still needs something to count the rows by.
        List<Integer> places = !inputs.isEmpty() ? inputs : table.key().isEmpty() ? List.of(0) : table.key();
        String sql = "SELECT (SELECT %s FROM %s) FROM %s ORDER BY n"
                .formatted(
                        FilterText.forPreparing(expression),
                        TableSql.standIn(table.name(), table.columnsAt(places)),
                        PostgresSql.given(places.size()));
        return session.query(sql, Session::toRow, PostgresSql.arrays(rows, places));
    }

    @Override
    public void close() {
        session.close();
    }
}
