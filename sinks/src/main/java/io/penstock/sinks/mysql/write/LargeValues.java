package io.penstock.sinks.mysql.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.JsonLiteral;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** Sends large values ahead of their statement, a piece to a variable. In a statement's text the heap would hold each a dozen times. */
final class LargeValues {
    private static final int PIECE_BYTES = 256 * 1024;

    /** Bytes are spelled as {@code \x} and their digits. */
    private static final int HEX_PREFIX_BYTES = 2;

    private final Session session;
    private final List<String> variables = new ArrayList<>();

    LargeValues(Session session) {
        this.session = session;
    }

    /** Appends a value, as {@link Written#appendLiteral} does. */
    void append(StringBuilder sql, Written column, byte[] cell) throws SQLException {
        Family family = column.type().family();
        if (cell.length <= PIECE_BYTES
                || !Set.of(Family.TEXT, Family.BYTES, Family.JSON).contains(family)) {
            column.appendLiteral(sql, cell);
            return;
        }
        byte[] value = family == Family.JSON ? cell : column.conversion().toTarget(cell);
        int first = variables.size();
        for (int at = family == Family.BYTES ? HEX_PREFIX_BYTES : 0; at < value.length; at += PIECE_BYTES) {
            int end = Math.min(at + PIECE_BYTES, value.length);
            // Parsing the digits makes sure that they are nothing else.
            byte[] piece = family == Family.BYTES
                    ? HexFormat.of().parseHex(new String(value, at, end - at, ISO_8859_1))
                    : Arrays.copyOfRange(value, at, end);
            variables.add("@penstock_piece_" + variables.size());
            session.execute("SET %s = X'%s'"
                    .formatted(
                            variables.get(variables.size() - 1), HexFormat.of().formatHex(piece)));
        }
        String whole = "concat(%s)".formatted(String.join(", ", variables.subList(first, variables.size())));
        if (session.holds("SELECT %s IS NULL".formatted(whole))) {
            throw new SQLException("a value is larger than max_allowed_packet", "22001", MysqlErrors.PACKET_TOO_LARGE);
        }
        String text = "CONVERT(%s USING utf8mb4)".formatted(whole);
        sql.append(
                family == Family.BYTES
                        ? whole
                        : family == Family.JSON ? JsonLiteral.of(cell, text).orElseThrow() : text);
    }

    boolean isHolding() {
        return !variables.isEmpty();
    }

    /** Frees the variables, once their statement has run. */
    void release() throws SQLException {
        if (isHolding()) {
            session.execute("SET " + String.join(" = NULL, ", variables) + " = NULL");
            variables.clear();
        }
    }
}
