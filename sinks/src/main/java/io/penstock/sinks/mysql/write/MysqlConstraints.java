package io.penstock.sinks.mysql.write;

import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.BrokenConstraint;
import io.penstock.sinks.sql.table.BrokenConstraint.Rule;
import io.penstock.sinks.sql.table.TargetRefusals.Obstacle;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads from the server's error which constraint a row has broken. A server that speaks another language leaves the name unknown. */
final class MysqlConstraints {
    private static final int NULL_REFUSED = 1048;
    private static final int ROW_IS_REFERENCED = 1451;
    private static final int NO_REFERENCED_ROW = 1452;
    private static final int NO_PARTITION = 1526;
    private static final int CHECK_FAILED = 3819;
    private static final int CHECK_FAILED_ON_MARIADB = 4025;

    // The row's values come before the last of these words, and may hold the same.
    private static final Pattern KEY = Pattern.compile("(?s).* for key '(.*)'");
    private static final Pattern COLUMN = Pattern.compile("Column '(.*)' cannot be null");
    private static final Pattern CHECK =
            Pattern.compile("(?:Check constraint|CONSTRAINT) ['`](.*)['`] (?:is violated|failed for).*");

    private MysqlConstraints() {}

    static Obstacle obstacleIn(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case MysqlErrors.DUPLICATE_KEY, ROW_IS_REFERENCED -> Obstacle.OTHER_ROW;
            case NULL_REFUSED, NO_REFERENCED_ROW, NO_PARTITION, CHECK_FAILED, CHECK_FAILED_ON_MARIADB -> Obstacle.RULE;
            default -> Obstacle.TYPE;
        };
    }

    static @Nullable BrokenConstraint brokenBy(MysqlTable table, SQLException failure) {
        TablePlan plan = table.plan();
        return switch (failure.getErrorCode()) {
            case MysqlErrors.DUPLICATE_KEY -> new BrokenConstraint(plan, Rule.UNIQUE, nameIn(plan, KEY, failure));
            case NULL_REFUSED -> new BrokenConstraint(plan, Rule.NOT_NULL, nameIn(plan, COLUMN, failure));
            case CHECK_FAILED, CHECK_FAILED_ON_MARIADB ->
                new BrokenConstraint(plan, Rule.CHECK, nameIn(plan, CHECK, failure));
            case NO_PARTITION -> new BrokenConstraint(plan, Rule.PARTITION, "");
            default -> null;
        };
    }

    /** Some servers put the table's name before the constraint's. */
    private static String nameIn(TablePlan plan, Pattern pattern, SQLException failure) {
        Matcher words = pattern.matcher(String.valueOf(failure.getMessage()));
        String name = words.matches() ? words.group(1) : "";
        String prefix = MysqlTable.nameOf(plan).name() + ".";
        return name.regionMatches(true, 0, prefix, 0, prefix.length()) ? name.substring(prefix.length()) : name;
    }
}
