package io.penstock.sources.postgres.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.PGConnection;

/**
 * The encoding of a database that can hold bytes which are no character. The server fails on such a value as it converts it for us,
 * which in the log would stop every table for good. So its text is fetched as it is stored, and converted here.
 */
public record SourceEncoding(Charset charset) {
    // These are the single-byte encodings that leave some bytes undefined, other than Windows's.
    private static final Map<String, String> CHARSETS = Map.of(
            "SQL_ASCII", "UTF-8",
            "LATIN3", "ISO-8859-3",
            "ISO_8859_6", "ISO-8859-6",
            "ISO_8859_7", "ISO-8859-7",
            "ISO_8859_8", "ISO-8859-8",
            "WIN874", "x-windows-874");

    // This byte never occurs in UTF-8. The stored bytes follow it in hexadecimal, since a key ends its cells with one
    // that they may hold.
    private static final byte UNREADABLE = (byte) 0xFE;

    /** The result is empty where the server's own conversion serves. */
    public static Optional<SourceEncoding> of(Session session) throws SQLException {
        String name = session.connection().unwrap(PGConnection.class).getParameterStatus("server_encoding");
        return Optional.ofNullable(name)
                .map(known -> known.startsWith("WIN125") ? known.replace("WIN", "windows-") : CHARSETS.get(known))
                .map(charset -> new SourceEncoding(Charset.forName(charset)));
    }

    public static boolean isUnreadable(byte[] cell) {
        return cell.length > 0 && cell[0] == UNREADABLE;
    }

    /** Returns whether the server could not convert a value for us. */
    public static boolean failedOn(SQLException failure) {
        return PostgresErrors.is(failure, "22021") || PostgresErrors.is(failure, "22P05");
    }

    /** Returns, in SQL, the text that a cell came from. */
    public static String literal(byte[] cell) {
        return isUnreadable(cell)
                ? "pg_catalog.convert_from('\\x%s', pg_catalog.getdatabaseencoding())"
                        .formatted(new String(cell, 1, cell.length - 1, UTF_8))
                : PostgresSql.literal(new String(cell, UTF_8));
    }

    /** Returns a select list that gives the columns' stored text in hexadecimal, for {@link #fromHex}. */
    public static String inHex(List<Column> columns) {
        return columns.stream()
                .map(column ->
                        "pg_catalog.encode(pg_catalog.convert_to(pg_catalog.format('%%s', %s), 'SQL_ASCII'), 'hex')"
                                .formatted(PostgresSql.quote(column.name())))
                .collect(joining(", "));
    }

    public Row fromHex(Row row) {
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, place -> toUtf8(HexFormat.of().parseHex(requireNonNull(row.text(place)))));
        return new Row(cells);
    }

    /** A cell that is no text comes out {@linkplain #isUnreadable marked}. */
    public Row toUtf8(Row stored) {
        byte[][] cells = new byte[stored.size()][];
        Arrays.setAll(cells, place -> toUtf8(stored.cell(place)));
        return new Row(cells);
    }

    /** The value is a column of a row, or a row. */
    public PenstockException unreadable(String value, TablePlan table) {
        return new PenstockException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot read %s of %s: it holds bytes that are no character in %s. Correct the value at the source, and run again."
                        .formatted(value, table.name(), charset));
    }

    private byte[] toUtf8(byte[] cell) {
        if (isAscii(cell)) {
            return cell;
        }
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(cell)).toString().getBytes(UTF_8);
        } catch (CharacterCodingException e) {
            byte[] hex = HexFormat.of().formatHex(cell).getBytes(UTF_8);
            return ByteBuffer.wrap(new byte[hex.length + 1])
                    .put(UNREADABLE)
                    .put(hex)
                    .array();
        }
    }

    private static boolean isAscii(byte[] cell) {
        for (byte next : cell) {
            if (next < 0) {
                return false;
            }
        }
        return true;
    }
}
