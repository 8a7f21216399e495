package io.penstock.dialects.mysql.structure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.PortableDefault.Kind;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Recognises the defaults that another engine can have too, as MySQL and MariaDB print them. */
final class MysqlDefaults {
    /** This follows the word "because". */
    static final String GARBLED = "the source's catalog does not show its text exactly";

    private static final String UNREADABLE = Character.toString(0xFFFD);
    private static final Set<Family> TEMPORAL = Set.of(Family.DATE, Family.TIMESTAMP, Family.INSTANT, Family.DURATION);
    private static final String PRECISION = "( \\(( 0)? \\))?";

    private MysqlDefaults() {}

    /** MySQL prints a character of four bytes in an expression as that many question marks. */
    static boolean isGarbled(String sql) {
        return sql.contains("????") || sql.contains(UNREADABLE);
    }

    /**
     * Returns the default that the server has printed so, or empty if that cannot be known. MariaDB loses the characters of four bytes in a
     * constant, and the bytes that are no text.
     */
    static Optional<String> exact(Session session, TableName table, Column column, String printed) throws SQLException {
        MysqlType type = MysqlType.of(column);
        if (!printed.startsWith("'") || !(printed.contains("?") || printed.contains(UNREADABLE))) {
            return Optional.of(printed).filter(sql -> !isGarbled(sql));
        } else if (!MysqlConnector.isMariaDb(session) || type.blobBytes() > 0) {
            return Optional.of(printed).filter(sql -> !sql.contains(UNREADABLE));
        }
        boolean ofBytes = type.family() == MysqlType.Family.BYTES;
        String value = (ofBytes ? "DEFAULT(%s)" : "convert(DEFAULT(%s) USING utf8mb4)")
                .formatted(MysqlSql.quote(column.name()));
        return session.queryAsIs(
                        "SELECT hex(%s) FROM (SELECT 1) AS one LEFT JOIN (SELECT %s FROM %s LIMIT 1) AS any_row ON true"
                                .formatted(value, MysqlSql.quote(column.name()), MysqlSql.quote(table)),
                        row -> Optional.ofNullable(row.getString(1)))
                .get(0)
                .map(hex -> ofBytes
                        ? "X'%s'".formatted(hex)
                        : MysqlSql.string(new String(HexFormat.of().parseHex(hex), UTF_8)));
    }

    /** @param value what follows the word DEFAULT */
    static PortableDefault portable(Column column, String value) {
        Tokens tokens = Tokens.of(value);
        while (tokens.at(0).is("(") && tokens.bracketed().size() == tokens.size() - 2) {
            tokens = tokens.bracketed();
        }
        PortableType type = column.portable();
        String shape = tokens.shape();
        if (shape.equals("NULL")) {
            return PortableDefault.of(Kind.NONE);
        } else if ((TEMPORAL.contains(type.family()) && shape.matches("(CURRENT_TIMESTAMP|NOW|SYSDATE)" + PRECISION))
                || (type.family() == Family.DATE && shape.equals("CURDATE ( )"))
                || (type.family() == Family.DURATION && shape.matches("CURTIME" + PRECISION))) {
            return PortableDefault.now(type);
        } else if (type.family() == Family.TIMESTAMP && shape.matches("UTC_TIMESTAMP" + PRECISION)) {
            return PortableDefault.of(Kind.UTC_TIME);
        }
        return constant(MysqlType.of(column), tokens)
                .map(text -> PortableDefault.constant(type.family() == Family.INSTANT ? text + "+00" : text))
                .orElse(PortableDefault.of(Kind.EXPRESSION));
    }

    /** An insert that leaves out a NOT NULL ENUM gets its first label, even in strict mode. */
    static PortableDefault implied(Column column) {
        MysqlType type = MysqlType.of(column);
        return type.family() == MysqlType.Family.ENUM
                        && !column.nullable()
                        && column.generation() == null
                        && !type.isDoubtful(type.labels().get(0))
                ? PortableDefault.constant(type.labels().get(0))
                : PortableDefault.of(Kind.NONE);
    }

    private static Optional<String> constant(MysqlType type, Tokens tokens) {
        Token last = tokens.at(tokens.size() - 1);
        String shape = tokens.shape();
        if (shape.matches("(_\\w+ )?'")) {
            return type.family() == MysqlType.Family.BIT
                    ? Optional.empty()
                    : Optional.of(ofBytes(type, last.text().getBytes(UTF_8)));
        } else if (shape.matches("(_\\w+ )?(X '|0X[0-9A-F]*)")) {
            String digits =
                    last.kind() == Token.Kind.STRING ? last.text() : last.text().substring(2);
            return type.family() == MysqlType.Family.BYTES || type.charset().startsWith("utf8")
                    ? Optional.of(ofBytes(type, HexFormat.of().parseHex(digits)))
                    : Optional.empty();
        } else if (shape.equals("B '") && type.family() == MysqlType.Family.BIT) {
            return Optional.of("0".repeat(Math.max(0, type.size() - last.text().length())) + last.text());
        } else if (shape.matches("(- )?0") && type.family() != MysqlType.Family.BIT) {
            return Optional.of(ofBytes(type, (tokens.size() > 1 ? "-" + last.text() : last.text()).getBytes(UTF_8)));
        }
        return switch (shape.toLowerCase(Locale.ROOT)) {
            case "true" -> Optional.of("1");
            case "false" -> Optional.of("0");
            case "json_array ( )" -> Optional.of("[]");
            case "json_object ( )" -> Optional.of("{}");
            default -> Optional.empty();
        };
    }

    private static String ofBytes(MysqlType type, byte[] bytes) {
        return type.family() == MysqlType.Family.BYTES
                ? "\\x" + HexFormat.of().formatHex(bytes)
                : new String(bytes, UTF_8);
    }
}
