package io.penstock.sources.mysql.shared.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.mask.Folding;
import io.penstock.model.mask.ValueForm;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.ValueCatalog;
import io.penstock.sources.mysql.shared.alter.InitialValue;
import io.penstock.sources.mysql.shared.alter.SessionSettings;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What masks must know of the columns of a MySQL or MariaDB source, or of one shard. */
public record MysqlValues(Session session) implements ValueCatalog {
    private static final String PAIRS = """
            SELECT %s = %s AND hex(CONVERT(%1$s USING utf8mb4)) = hex(one) AND hex(CONVERT(%2$s USING utf8mb4)) = hex(other)
            FROM JSON_TABLE(CONVERT(X'%3$s' USING utf8mb4), '$[*]' COLUMNS (place FOR ORDINALITY,
                one varchar(64) CHARACTER SET utf8mb4 PATH '$[0]', other varchar(64) CHARACTER SET utf8mb4 PATH '$[1]')) AS pairs
            ORDER BY place
            """;
    private static final SessionSettings AS_TYPED =
            new SessionSettings(true, true, SessionSettings.Repertoire.UNICODE, ZoneOffset.UTC);

    @Override
    public ValueForm formOf(Column column) {
        MysqlType type = MysqlType.of(column);
        PortableType portable = column.portable();
        return switch (type.family()) {
            case TEXT ->
                new ValueForm(
                        ValueForm.Family.TEXT, portable.isBounded() ? portable.size() : ValueForm.UNBOUNDED, false);
            case INET -> ValueForm.of(ValueForm.Family.ADDRESS);
            case BYTES ->
                type.name().equals("vector") ? ValueForm.of(ValueForm.Family.OTHER) : ValueCatalog.formOf(portable);
            case YEAR, GEOMETRY -> ValueForm.of(ValueForm.Family.OTHER);
            case INTEGER,
                    DECIMAL,
                    FLOAT,
                    DOUBLE,
                    BIT,
                    DATE,
                    DATETIME,
                    TIMESTAMP,
                    TIME,
                    ENUM,
                    SET,
                    JSON,
                    UUID,
                    UNKNOWN -> ValueCatalog.formOf(portable);
        };
    }

    @Override
    public List<Boolean> areEqual(Column column, List<String> some, List<String> others) {
        MysqlType type = MysqlType.of(column);
        String pairs = IntStream.range(0, some.size())
                .mapToObj(place -> "[%s,%s]".formatted(jsonOf(some.get(place)), jsonOf(others.get(place))))
                .collect(joining(",", "[", "]"));
        String sql = PAIRS.formatted(
                type.collated("one"), type.collated("other"), HexFormat.of().formatHex(pairs.getBytes(UTF_8)));
        return session.call("compare texts", () -> session.queryAsIs(sql, row -> row.getBoolean(1)));
    }

    @Override
    public Optional<String> spell(Column column, String constant) {
        MysqlType type = MysqlType.of(column);
        String literal = MysqlSql.string(constant);
        if (type.family() == MysqlType.Family.TEXT) {
            String kept = type.name().equals("char") ? Folding.withoutPadding(constant) : constant;
            return Optional.of(kept)
                    .filter(any -> holds(
                            "hex(CONVERT(%s USING utf8mb4)) = hex(%s)".formatted(type.collated(literal), literal)));
        } else if (type.family() == MysqlType.Family.JSON) {
            return Optional.of(constant).filter(any -> holds("json_valid(%s)".formatted(literal)));
        } else if (type.family() == MysqlType.Family.BYTES && type.blobBytes() > 0) {
            return Optional.of("\\x" + HexFormat.of().formatHex(constant.getBytes(UTF_8)));
        }
        boolean isFlag = type.family() == MysqlType.Family.INTEGER && constant.matches("(?i)true|false");
        return InitialValue.ofConstant(column, Tokens.of(isFlag ? constant : literal), AS_TYPED);
    }

    @Override
    public List<String> sample(TableName table, Column column, int most) {
        String sql = "SELECT v FROM (SELECT %s AS v FROM %s LIMIT %d) AS some_rows WHERE char_length(v) <= %d"
                .formatted(MysqlSql.quote(column.name()), MysqlSql.quote(table), most, MAX_SAMPLED_CHARS);
        return session.call("read " + table, () -> session.queryAsIs(sql, row -> row.getString(1)));
    }

    private boolean holds(String condition) {
        return session.call(
                "read a constant",
                () -> session.queryAsIs("SELECT " + condition, row -> row.getBoolean(1))
                        .get(0));
    }

    private static String jsonOf(String text) {
        return text.chars()
                .mapToObj(next -> "\\u" + HexFormat.of().toHexDigits((char) next))
                .collect(joining("", "\"", "\""));
    }
}
