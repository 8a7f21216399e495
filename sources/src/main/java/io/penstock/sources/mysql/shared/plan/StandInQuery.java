package io.penstock.sources.mysql.shared.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.mysql.shared.query.TableQuery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A query that runs a filter over rows that we send, as one JSON document, in columns of exactly the table's types. It
 * gives the numbers, from one, of the rows that match.
 */
record StandInQuery(String before, String after, List<Integer> places, List<MysqlType> types) {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String NUMBER = "`penstock row`";
    private static final String TEXT = "longtext CHARACTER SET utf8mb4";
    private static final Set<Family> FROM_BYTES = Set.of(Family.BIT, Family.BYTES, Family.GEOMETRY);

    /** The result is empty if no stand-in would behave as the table does; the rows must then be read back. */
    static Optional<StandInQuery> of(TableSchema table, Filter filter, boolean mariaDb) {
        List<Column> columns = table.columnsAt(filter.inputs());
        List<MysqlType> types = columns.stream().map(MysqlType::of).toList();
        String where = Filter.enclose(filter.sql());
        if (types.stream().anyMatch(type -> type.zeroFill() || type.name().equals("vector"))) {
            return Optional.empty();
        }
        if (types.stream().allMatch(type -> jsonTableTakes(type, mariaDb))) {
            String definitions = definitions(
                    columns.size(),
                    index -> "%s %s%s"
                            .formatted(
                                    MysqlSql.quote(columns.get(index).name()),
                                    columns.get(index).type(),
                                    types.get(index).collationClause()));
            return Optional.of(new StandInQuery(
                    "SELECT %s FROM JSON_TABLE(".formatted(NUMBER),
                    "%s AS %s WHERE %s"
                            .formatted(definitions, MysqlSql.quote(table.name().name()), where),
                    filter.inputs(),
                    types));
        }
        if (!mariaDb && types.stream().anyMatch(StandInQuery::isLabelled)) {
            return Optional.empty();
        }
        // A recursive query's columns take their types from its first row, which here is an empty one of the table
        // itself.
        String first = "SELECT CAST(0 AS UNSIGNED) AS %s, %s FROM (SELECT 1) AS `penstock one` LEFT JOIN %s ON false"
                .formatted(NUMBER, MysqlSql.names(columns), TableQuery.from(table.name()));
        String values = IntStream.range(0, columns.size())
                .mapToObj(index -> stored("given.c" + index, types.get(index)))
                .collect(joining(", "));
        return Optional.of(new StandInQuery(
                "WITH RECURSIVE `penstock rows` AS (%s UNION ALL SELECT given.%s, %s FROM `penstock rows` AS seed, JSON_TABLE("
                        .formatted(first, NUMBER, values),
                "%1$s AS given WHERE seed.%2$s = 0) SELECT %2$s FROM `penstock rows` AS %3$s WHERE %2$s > 0 AND %4$s"
                        .formatted(
                                definitions(
                                        columns.size(),
                                        index -> "c" + index + " "
                                                + (types.get(index).family() == Family.JSON ? "json" : TEXT)),
                                NUMBER,
                                MysqlSql.quote(table.name().name()),
                                where),
                filter.inputs(),
                types));
    }

    String sqlFor(List<Row> rows) {
        ByteArrayOutputStream document = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(document)) {
            json.writeStartArray();
            for (Row row : rows) {
                write(row, json);
            }
            json.writeEndArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        StringBuilder sql = new StringBuilder(before);
        MysqlSql.appendText(sql, document.toByteArray());
        return sql.append(after).toString();
    }

    /** NULL is a missing member. */
    private void write(Row row, JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (int index = 0; index < places.size(); index++) {
            if (!row.hasValue(places.get(index))) {
                continue;
            }
            Family family = types.get(index).family();
            byte[] cell = row.cell(places.get(index));
            json.writeFieldName("c" + index);
            if (family == Family.JSON) {
                json.writeRawValue(new String(cell, UTF_8));
            } else {
                byte[] text = family == Family.TIMESTAMP ? MysqlType.withoutZone(cell) : cell;
                json.writeUTF8String(text, 0, text.length);
            }
        }
        json.writeEndObject();
    }

    private static boolean jsonTableTakes(MysqlType type, boolean mariaDb) {
        return isLabelled(type)
                ? !mariaDb && !type.hasDoubtfulLabels()
                : !FROM_BYTES.contains(type.family()) && type.family() != Family.UUID && type.family() != Family.INET;
    }

    private static boolean isLabelled(MysqlType type) {
        return type.family() == Family.ENUM || type.family() == Family.SET;
    }

    private static String definitions(int count, IntFunction<String> nameAndType) {
        return IntStream.range(0, count)
                .mapToObj(index ->
                        ", %s PATH '$.c%d' NULL ON EMPTY ERROR ON ERROR".formatted(nameAndType.apply(index), index))
                .collect(joining("", ", '$[*]' COLUMNS (" + NUMBER + " FOR ORDINALITY", "))"));
    }

    private static String stored(String text, MysqlType type) {
        if (type.family() == Family.BIT) {
            return "CAST(conv(%s, 2, 10) AS UNSIGNED)".formatted(text);
        }
        return FROM_BYTES.contains(type.family()) ? "unhex(substr(%s, 3))".formatted(text) : text;
    }
}
