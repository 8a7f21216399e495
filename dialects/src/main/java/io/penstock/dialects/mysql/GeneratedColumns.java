package io.penstock.dialects.mysql;

import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableSchema;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells which generated columns get values that depend on the session that computes them. */
public final class GeneratedColumns {
    /** These functions read lc_time_names or default_week_format. */
    private static final Pattern BY_LOCALE = Pattern.compile("\\b(dayname|monthname|date_format|week)\\(");

    private GeneratedColumns() {}

    public static boolean dependsOnSession(List<Column> all, Column column) {
        Column.Generation generation = column.generation();
        if (generation == null) {
            return false;
        }
        String sql = generation.sql().toLowerCase(Locale.ROOT);
        return sql.contains("unix")
                || BY_LOCALE.matcher(sql).find()
                || column.kind() == ValueKind.INSTANT
                || all.stream()
                        .anyMatch(other -> other.kind() == ValueKind.INSTANT
                                && sql.contains(other.name().toLowerCase(Locale.ROOT)));
    }

    /**
     * Returns whether a rebuild, which computes every stored column again and logs no row, can change one that is needed.
     * One generated column can read another, and the digits of a quotient are a session's setting too.
     *
     * @param storedAndNeeded by place
     */
    public static boolean mayChangeInRebuild(TableSchema table, IntPredicate storedAndNeeded) {
        List<Column> columns = table.columns();
        return IntStream.range(0, columns.size())
                        .anyMatch(place -> columns.get(place).generation() != null && storedAndNeeded.test(place))
                && columns.stream()
                        .anyMatch(column -> dependsOnSession(columns, column)
                                || (column.generation() != null
                                        && column.generation().sql().contains(" / ")));
    }
}
