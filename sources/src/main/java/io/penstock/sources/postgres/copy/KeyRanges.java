package io.penstock.sources.postgres.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.math.LongMath;
import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.KeyOperators;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.FilteredCuts;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Words ranges of a table's keys, for one session. */
final class KeyRanges {
    private static final Pattern COSTS = Pattern.compile("\\(cost=[\\d.]+\\.\\.([\\d.]+) rows=(\\d+) ");

    private record Estimate(double cost, long rows, boolean scans) {}

    private final Session session;
    private final Map<TablePlan, KeyOperators> operators = new WeakHashMap<>();

    KeyRanges(Session session) {
        this.session = session;
    }

    /** Each of the condition's alternatives is one range of the key's index. */
    String between(TablePlan table, @Nullable Row after, @Nullable Row upTo) throws SQLException {
        List<String> below = upTo == null
                ? List.of("true")
                : operators(table).lessOrEqual(TableSql.key(table), literals(table, upTo));
        return above(table, after).stream()
                .flatMap(low -> below.stream().map(high -> low + " AND " + high))
                .collect(joining(" OR ", "(", ")"));
    }

    List<String> above(TablePlan table, @Nullable Row after) throws SQLException {
        return after == null ? List.of("true") : operators(table).greater(TableSql.key(table), literals(table, after));
    }

    /** COPY takes no parameters, so the key is quoted. */
    private static IntFunction<String> literals(TablePlan table, Row key) {
        return TableSql.asKey(table, index -> SourceEncoding.literal(key.cell(index)));
    }

    KeyOperators operators(TablePlan table) throws SQLException {
        if (!operators.containsKey(table)) {
            operators.put(table, TableSql.keyOperators(session, table));
        }
        return requireNonNull(operators.get(table));
    }

    /** Runs a query that gives keys, in a form that can hold the key of a row outside the filter, which need not be readable. */
    List<Row> keys(TablePlan table, String from) throws SQLException {
        List<Column> key = table.source().keyColumns();
        SourceEncoding encoding = SourceEncoding.of(session).orElse(null);
        return session.queryAsIs(
                "SELECT %s FROM %s"
                        .formatted(encoding == null ? PostgresSql.names(key) : SourceEncoding.inHex(key), from),
                row -> encoding == null ? Session.toRow(row) : encoding.fromHex(Session.toRow(row)));
    }

    /** Returns the key of the row with that number, from one, among those after a key that meet the condition. */
    @Nullable
    Row keyAt(TablePlan table, @Nullable Row after, String condition, long number) throws SQLException {
        List<Row> found = keys(table, boundOf(table, after, condition, number));
        return found.isEmpty() ? null : found.get(0);
    }

    /** See {@link FilteredCuts.Queries#cheapChunks}. Finding all of their bounds must cost less than reading the table once, or take far fewer rows. */
    long cheapChunks(TablePlan table, @Nullable Row after, String condition, long rowsPerChunk) throws SQLException {
        String key = PostgresSql.names(table.source().keyColumns());
        String all = "SELECT %s FROM %s".formatted(key, TableSql.from(table.name()));
        Estimate matching = explain(all + " WHERE " + condition);
        long chunks = matching.rows() / rowsPerChunk + 1;
        Estimate bound = explain("SELECT * FROM " + boundOf(table, after, condition, rowsPerChunk));
        Estimate whole = explain(all);
        // A scan is cheap only where it passes over most partitions.
        boolean costsLess = chunks * bound.cost() * (bound.scans() ? 4 : 1) < whole.cost();
        // The planner prices each of those reads as if from disk, though only the first can be.
        boolean readsLess = !matching.scans()
                && matching.cost() < whole.cost()
                && FilteredCuts.isSaving(LongMath.saturatedMultiply(chunks, matching.rows()), whole.rows());
        return costsLess || readsLess ? chunks : 0;
    }

    private String boundOf(TablePlan table, @Nullable Row after, String condition, long number) throws SQLException {
        String key = PostgresSql.names(table.source().keyColumns());
        String ranges = above(table, after).stream()
                .map(range -> "(SELECT %1$s FROM %2$s WHERE %3$s AND %4$s ORDER BY %1$s LIMIT %5$d)"
                        .formatted(key, TableSql.from(table.name()), range, condition, number))
                .collect(joining(" UNION ALL "));
        return "(SELECT * FROM (%s) AS ranges ORDER BY %s OFFSET %d LIMIT 1) AS bound"
                .formatted(ranges, key, number - 1);
    }

    private Estimate explain(String query) throws SQLException {
        List<String> plan = session.queryAsIs("EXPLAIN " + query, row -> row.getString(1));
        MatchResult top = COSTS.matcher(plan.get(0)).results().findFirst().orElseThrow();
        return new Estimate(
                Double.parseDouble(top.group(1)),
                (long) Double.parseDouble(top.group(2)),
                plan.stream().anyMatch(line -> line.contains("Seq Scan")));
    }
}
