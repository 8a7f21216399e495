package io.penstock.sinks.postgres.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyText;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.value.Conversions;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads with COPY, and deletes and patches from arrays. */
public final class PostgresRelation implements Relation {

    private static final Pattern COPY_CONTEXT = Pattern.compile(", line (\\d{1,9})(?:, column (.+?):)?");

    private final Session session;
    private final PostgresTable table;
    private final String relation;
    private final boolean updateInPlace;
    private final List<Integer> keyPlaces;

    /** @param updateInPlace false if the order of updates could matter to a constraint */
    public PostgresRelation(Session session, PostgresTable table, String relation, boolean updateInPlace) {
        this.session = session;
        this.table = table;
        this.relation = relation;
        this.updateInPlace =
                updateInPlace && table.written().size() > table.key().size();
        this.keyPlaces = IntStream.range(0, table.key().size()).boxed().toList();
    }

    @Override
    public void clear() throws SQLException {
        session.execute("DELETE FROM " + relation);
    }

    @Override
    public void delete(List<RowKey> keys) throws SQLException {
        if (keys.isEmpty()) {
            return;
        }
        Column first = table.key().get(0);
        // A list of values is one walk along the index, but every partition would get all of them.
        boolean takesList = table.key().size() == 1 && first.kind() != ValueKind.OTHER && !table.partitioned();
        session.update(
                takesList
                        ? "DELETE FROM %s WHERE %s"
                                .formatted(
                                        relation,
                                        table.operators()
                                                .equalsAny(
                                                        PostgresSql.quote(first.name()),
                                                        "CAST(?::text[] AS %s[])".formatted(first.type())))
                        : "DELETE FROM %s AS held USING %s WHERE %s"
                                .formatted(relation, givenKeys(), table.sameKey("held", "wanted")),
                parameters(keys));
    }

    /** Returns a relation {@code wanted} with the key's columns, from {@link #parameters}. */
    String givenKeys() {
        return "(SELECT %s FROM %s) AS wanted"
                .formatted(
                        PostgresSql.typed(table.key()),
                        PostgresSql.given(table.key().size()));
    }

    Object[] parameters(List<RowKey> keys) {
        Conversions ofKey = table.conversions().select(table.plan().output().key());
        return PostgresSql.arrays(
                keys.stream().map(RowKey::values).map(ofKey::toTarget).toList(), keyPlaces);
    }

    @Override
    public void insert(List<Row> rows) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        int[] places = table.places().stream().mapToInt(Integer::intValue).toArray();
        CopyIn copy = session.transaction()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY %s (%s) FROM STDIN".formatted(relation, PostgresSql.names(table.written())));
        CopyText.writeAll(copy, rows, table.conversions()::toTarget, places);
    }

    @Override
    public boolean patchesAtOnce() {
        return true;
    }

    @Override
    public PenstockException failure(SQLException cause, List<Row> inserted) {
        TablePlan plan = table.plan();
        if (!PostgresErrors.isAboutValue(cause) && !PostgresErrors.is(cause, "23")) {
            return session.failure("write " + plan.name(), cause);
        }
        Matcher context = COPY_CONTEXT.matcher(PostgresErrors.context(cause));
        boolean found = context.find() && Integer.parseInt(context.group(1)) <= inserted.size();
        return TargetRefusals.rejected(
                plan,
                found ? context.group(2) : null,
                found ? inserted.get(Integer.parseInt(context.group(1)) - 1) : null,
                PostgresErrors.describe(cause),
                PostgresConstraints.obstacleIn(cause),
                PostgresConstraints.brokenBy(table, cause));
    }

    /** One statement takes all patches: a last parameter says, a character to a column, which cells each row lacks. */
    @Override
    public List<RowKey> patch(List<Row> patches) throws SQLException {
        if (patches.isEmpty()) {
            return List.of();
        }
        Object[] parameters = Arrays.copyOf(
                PostgresSql.arrays(
                        patches.stream().map(table.conversions()::toTarget).toList(), table.places()),
                table.places().size() + 1);
        parameters[parameters.length - 1] = patches.stream()
                .map(row -> table.places().stream()
                        .map(place -> row.isAbsent(place) ? "-" : "+")
                        .collect(joining()))
                .toArray(String[]::new);
        Set<Integer> found = Set.copyOf(session.query(patchSql(), row -> row.getInt(1), parameters));
        return IntStream.range(0, patches.size())
                .filter(index -> !found.contains(index + 1))
                .mapToObj(index -> table.plan().keyOfOutputRow(patches.get(index)))
                .toList();
    }

    private String patchSql() {
        List<Column> columns = table.written();
        IntFunction<String> name = index -> PostgresSql.quote(columns.get(index).name());
        IntFunction<String> given = index -> PostgresSql.cast("given.c" + index, columns.get(index));
        IntFunction<String> value = index -> "CASE WHEN substr(given.c%d, %d, 1) = '-' THEN held.%s ELSE %s END"
                .formatted(columns.size(), index + 1, name.apply(index), given.apply(index));
        String from = PostgresSql.given(columns.size() + 1);
        IntUnaryOperator keyPlace = index -> columns.indexOf(table.key().get(index));
        String sameKey = table.operators()
                .equal(
                        index -> "held." + name.apply(keyPlace.applyAsInt(index)),
                        index -> given.apply(keyPlace.applyAsInt(index)));
        if (updateInPlace) {
            String assignments = IntStream.range(0, columns.size())
                    .filter(index -> !table.key().contains(columns.get(index)))
                    .mapToObj(index -> name.apply(index) + " = " + value.apply(index))
                    .collect(joining(", "));
            return "UPDATE %s AS held SET %s FROM %s WHERE %s RETURNING given.n"
                    .formatted(relation, assignments, from, sameKey);
        }
        // The count makes the delete run to its end before the first insert.
        return """
                WITH gone AS (DELETE FROM %1$s AS held USING %2$s WHERE %3$s RETURNING given.n, %4$s),
                put AS (INSERT INTO %1$s (%5$s) OVERRIDING SYSTEM VALUE SELECT %6$s FROM gone WHERE (SELECT count(*) FROM gone) > 0)
                SELECT n FROM gone
                """.formatted(
                        relation,
                        from,
                        sameKey,
                        PostgresSql.list(columns.size(), ", ", index -> value.apply(index) + " AS v" + index),
                        PostgresSql.names(columns),
                        PostgresSql.list(columns.size(), ", ", index -> "v" + index));
    }
}
