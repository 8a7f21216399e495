package io.penstock.sources.mysql.shared.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.feedback.RowSearch.Found;
import io.penstock.model.feedback.RowSearch.Joined;
import io.penstock.model.feedback.RowSearch.Keyed;
import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.row.Row;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.engine.common.SearchSql;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.query.TableQuery.Selected;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The queries of a search, and of a read-back, on one table. */
final class SearchQuery {
    private static final String NUMBER = "`penstock row`";

    private final TablePlan table;
    private final Charsets charsets;
    private final TableQuery query;

    SearchQuery(TablePlan table, Charsets charsets) {
        this.table = table;
        this.charsets = charsets;
        this.query = new TableQuery(table, charsets);
    }

    /** @param walked null unless the rows are to be found by this table's key's index */
    void read(Session session, Search search, @Nullable SourceTable walked, long limit, Consumer<Found> rows)
            throws SQLException {
        Facts facts = Facts.of(table);
        List<Selected> selected = new ArrayList<>(query.selected());
        selected.add(verdict(table.where()));
        selected.add(verdict(SearchSql.starts(table)));
        for (Facts.Input input : facts.inputs()) {
            Link.Wrapper canonical = input.canonical();
            selected.add(
                    canonical == null
                            ? TableQuery.select(input.column(), charsets)
                            : new Selected(
                                    input.column(), canonical.around(query.qualified(input.column())), value -> value));
        }
        List<Link.Side> sides = requireNonNull(table.membership()).sidesOf(table.name());
        query.streamFrom(session, selected, rowsOf(search, walked) + " LIMIT " + limit, row -> {
            Found found = SearchSql.found(table, row);
            for (Link.Side side : sides) {
                if (found.facts().isNull(facts.compared(side)) && !found.facts().isNull(facts.spelled(side))) {
                    throw Refusals.tooLongToCompare(side.column());
                }
            }
            rows.accept(found);
        });
    }

    void readBack(Session session, List<Row> keys, long limit, Consumer<Row> rows) throws SQLException {
        query.read(session, hasKey(keys), " LIMIT " + limit, rows);
    }

    /** See {@link Paging.Keys#sorted}. */
    List<Row> sorted(Session session, Search search, int columns, long step, long most) throws SQLException {
        String source =
                "(SELECT %1$s, row_number() OVER (ORDER BY %1$s) AS %2$s FROM (SELECT %1$s FROM %3$s LIMIT %4$d) AS `found`) AS numbered WHERE %2$s %% %5$d = 0 ORDER BY %2$s"
                        .formatted(
                                MysqlSql.names(table.source().keyColumns().subList(0, columns)),
                                NUMBER,
                                rowsOf(search, null),
                                most,
                                step);
        List<Row> keys = new ArrayList<>();
        query.streamFrom(session, query.selectedKey().subList(0, columns), source, keys::add);
        return keys;
    }

    /** See {@link Paging.Keys#walk}. */
    Optional<Row> walk(Session session, Search search, SourceTable walked, long number) throws SQLException {
        int columns = TableQuery.orderedColumns(walked.schema());
        String order = table.source().keyColumns().subList(0, columns).stream()
                .map(query::qualified)
                .collect(joining(", "));
        List<Row> keys = new ArrayList<>();
        query.streamFrom(
                session,
                query.selectedKey().subList(0, columns),
                "%s ORDER BY %s LIMIT %d, 1".formatted(rowsOf(search, walked), order, number - 1),
                keys::add);
        return keys.stream().findFirst();
    }

    private String rowsOf(Search search, @Nullable SourceTable walked) {
        String values = "true";
        if (search.wanted() instanceof Joined joined) {
            values = anyOf(joined.link().pairs(), joined.values());
        } else if (search.wanted() instanceof Keyed keyed) {
            values = hasKey(keyed.keys());
        }
        return "%s%s WHERE %s AND %s AND %s"
                .formatted(
                        TableQuery.from(table.name()),
                        walked == null ? "" : " FORCE INDEX (%s)".formatted(MysqlSql.quote(walked.keyIndex())),
                        query.keyWithin(search.after(), search.upTo()),
                        values,
                        SearchSql.filter(search));
    }

    private String hasKey(List<Row> keys) {
        return anyOf(
                table.source().keyColumns().stream()
                        .map(Link.Side::new)
                        .map(side -> new Link.Pair(side, side, Link.Form.BYTES))
                        .toList(),
                keys);
    }

    private String anyOf(List<Link.Pair> pairs, List<Row> wanted) {
        List<Row> values = new ArrayList<>(wanted);
        for (int index = 0; index < pairs.size(); index++) {
            int place = index;
            MysqlType type = MysqlType.of(pairs.get(place).to().column());
            values.removeIf(value -> type.family() == MysqlType.Family.INTEGER && !isInRange(type, value.cell(place)));
        }
        if (values.isEmpty()) {
            return "false";
        }
        List<String> columns = pairs.stream()
                .map(pair ->
                        pair.to().compared().around(query.qualified(pair.to().column())))
                .toList();
        List<Function<byte[], String>> literals =
                pairs.stream().map(SearchQuery::literals).toList();
        StringBuilder sql = new StringBuilder();
        // No index serves a list of rows in which a column is converted, so one of the others gets a list of its own.
        if (pairs.stream().anyMatch(SearchQuery::isConverted)) {
            IntStream.range(0, pairs.size())
                    .filter(index -> !isConverted(pairs.get(index)))
                    .findFirst()
                    .ifPresent(index -> sql.append(values.stream()
                            .map(value -> literals.get(index).apply(value.cell(index)))
                            .collect(joining(",", columns.get(index) + " IN (", ") AND "))));
        }
        return sql
                + values.stream()
                        .map(value -> IntStream.range(0, pairs.size())
                                .mapToObj(index -> literals.get(index).apply(value.cell(index)))
                                .collect(joining(",", "(", ")")))
                        .collect(joining(",", "(" + String.join(", ", columns) + ") IN (", ")"));
    }

    /** In a list of rows, MySQL holds -1 equal to the greatest unsigned integer. */
    private static boolean isInRange(MysqlType integer, byte[] cell) {
        BigDecimal number = new BigDecimal(new String(cell, UTF_8)).stripTrailingZeros();
        BigInteger whole = number.toBigInteger();
        return number.scale() <= 0
                && (integer.unsigned()
                        ? whole.signum() >= 0 && whole.bitLength() <= Long.SIZE
                        : whole.bitLength() < Long.SIZE);
    }

    private static boolean isConverted(Link.Pair pair) {
        return !pair.to().compared().equals(Link.Wrapper.NONE);
    }

    /** In a list of rows, the constants choose the type and the collation of the comparison, and not the column. */
    private static Function<byte[], String> literals(Link.Pair pair) {
        Link.Side side = pair.from();
        MysqlType type = MysqlType.of(side.column());
        if (type.scale() == 0 && MysqlType.of(pair.to().column()).family() == MysqlType.Family.DECIMAL) {
            return cell -> type.literal(cell) + ".0";
        }
        if (type.family() == MysqlType.Family.BIT) {
            // In a list, the server would compare these as doubles.
            return cell -> "CAST(%s AS UNSIGNED)".formatted(type.literal(cell));
        }
        return type.collation() == null
                ? type::literal
                : cell -> side.compared().around(type.collated(type.literal(cell)));
    }

    /** The column is named only if a cell is unreadable, which a verdict never is. */
    private Selected verdict(String condition) {
        return new Selected(
                table.source().columns().get(0), condition + " IS TRUE", value -> Facts.cellOf(value[0] == '1'));
    }
}
