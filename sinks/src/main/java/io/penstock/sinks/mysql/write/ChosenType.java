package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A type that a user has written, worded anew from its tokens. The server has no statement that takes a type and nothing more.
 *
 * @param sql without its character set and collation
 */
record ChosenType(
        String sql, @Nullable String charset, @Nullable String collation) {
    private static final int READ_ONLY = 1792;

    /** The pattern matches tokens with a space after each, and a quote in place of each string. */
    private static final Pattern GRAMMAR = Pattern.compile(
            "(double precision|character varying|\\w+) (?:\\( (\\d{1,9} (?:, \\d{1,9} )?|'(?: , ')*+ )\\) )?(?:signed |(unsigned) )?"
                    + "(?:(?:character set|charset) (\\w+) )?(?:collate (\\w+) )?");

    private static final Map<String, String> ALIASES = Map.of(
            "bool", "tinyint(1)",
            "boolean", "tinyint(1)",
            "integer", "int",
            "numeric", "decimal",
            "dec", "decimal",
            "real", "double",
            "double precision", "double",
            "character", "char",
            "character varying", "varchar");
    private static final Map<String, String> DEFAULT_SIZES =
            Map.of("decimal", "10", "char", "1", "binary", "1", "bit", "1");

    /** Returns empty unless it is a type that Penstock knows. Throws the server's refusal of it. */
    static Optional<ChosenType> read(Session session, String typed) throws SQLException {
        List<Token> tokens = Tokens.of(typed).all();
        Matcher parts = GRAMMAR.matcher(tokens.stream()
                .map(token -> switch (token.kind()) {
                    case WORD, NUMBER, SYMBOL -> token.text().toLowerCase(Locale.ROOT) + " ";
                    case STRING -> "' ";
                    case QUOTED_NAME, CODE_COMMENT, UNCLOSED -> "? ";
                })
                .collect(joining()));
        if (!parts.matches()) {
            return Optional.empty();
        }
        String name = ALIASES.getOrDefault(parts.group(1), parts.group(1));
        String arguments = parts.group(2) == null
                ? DEFAULT_SIZES.get(name)
                : tokens.stream()
                        .filter(token -> token.kind() == Token.Kind.NUMBER || token.kind() == Token.Kind.STRING)
                        .map(token -> token.kind() == Token.Kind.STRING ? MysqlSql.string(token.text()) : token.text())
                        .collect(joining(","));
        ChosenType chosen = new ChosenType(
                name + (arguments == null ? "" : "(" + arguments + ")") + (parts.group(3) == null ? "" : " unsigned"),
                parts.group(4),
                parts.group(5));
        MysqlType type = MysqlType.parse(chosen.sql, "utf8mb4_bin");
        // With a length, TEXT and BLOB stand for other types.
        if (type.family() == Family.UNKNOWN || (type.blobBytes() > 0 && arguments != null)) {
            return Optional.empty();
        }
        chosen.confirm(session);
        return Optional.of(chosen);
    }

    /** A collation counts only if the user has named it, and a display width never does. */
    boolean describes(MysqlType other) {
        MysqlType type = MysqlType.parse(sql, other.collation());
        return type.name().equals(other.name())
                && type.unsigned() == other.unsigned()
                && type.labels().equals(other.labels())
                && (type.family() == Family.INTEGER
                        || type.family() == Family.YEAR
                        || (type.size() == other.size() && type.scale() == other.scale()))
                && (charset == null || charset.equals(other.charset()))
                && (collation == null || collation.equals(other.collation()));
    }

    /** The statement is only parsed. MariaDB does that before it finds that the session may not write. */
    private void confirm(Session session) throws SQLException {
        String definition = sql
                + (charset == null ? "" : " CHARACTER SET " + charset)
                + (collation == null ? "" : " COLLATE " + collation);
        try {
            session.execute("PREPARE penstock_type FROM "
                    + MysqlSql.string("CREATE TABLE penstock_type (chosen %s)".formatted(definition)));
            session.execute("DEALLOCATE PREPARE penstock_type");
        } catch (SQLException e) {
            if (!MysqlErrors.is(e, READ_ONLY)) {
                throw e;
            }
        }
    }
}
