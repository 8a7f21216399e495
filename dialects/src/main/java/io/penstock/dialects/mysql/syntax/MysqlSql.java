package io.penstock.dialects.mysql.syntax;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.util.HexFormat;
import java.util.List;

/** Pieces of SQL text. */
public final class MysqlSql {
    public static final String DIALECT = "mysql";

    private MysqlSql() {}

    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    public static String quote(TableName table) {
        return table.isInDefaultSchema() ? quote(table.name()) : quote(table.schema()) + "." + quote(table.name());
    }

    public static String names(List<Column> columns) {
        return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
    }

    /** Quotes text for a definition, which takes plain strings only. Our sessions have backslash escapes. */
    public static String string(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
    }

    /** Appends UTF-8 text as a value. Whatever would need an escape or a conversion goes as hexadecimal instead. */
    public static void appendText(StringBuilder sql, byte[] text) {
        for (byte next : text) {
            if (next < ' ' || next == '\'' || next == '\\') {
                sql.append("_utf8mb4 X'").append(HexFormat.of().formatHex(text)).append('\'');
                return;
            }
        }
        sql.append('\'').append(new String(text, ISO_8859_1)).append('\'');
    }
}
