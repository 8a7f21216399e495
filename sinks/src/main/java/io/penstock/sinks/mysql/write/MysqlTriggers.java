package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * No session can turn MySQL's triggers off, and to drop them and put them back takes more than our grants. So a trigger must stand
 * aside by itself, when it sees the variable that our sessions set.
 */
public final class MysqlTriggers {
    public static final String ANNOUNCE = "SET @penstock = 1";

    private static final String GUARD = "IF @penstock IS NULL THEN";
    private static final String TRIGGERS = """
            SELECT trigger_name, action_statement, definer, action_timing, event_manipulation, sql_mode FROM information_schema.triggers
            WHERE event_object_schema = ? AND event_object_table = ? ORDER BY action_order
            """;
    private static final Pattern BEFORE_BODY =
            Pattern.compile("(?i)\\bFOR\\s+EACH\\s+ROW\\b(\\s+(FOLLOWS|PRECEDES)\\s+(`[^`]*`|\\S+))?");
    private static final Pattern LINE_COMMENT = Pattern.compile("#|--(?=\\s|$)");

    private record Trigger(String name, String body, String definer, String event, String mode) {
        /** The catalog's text of a body has lost its escapes, so it serves only for this test. */
        boolean standsAside() {
            return Tokens.of(body).shape().startsWith(Tokens.of(GUARD).shape());
        }
    }

    private MysqlTriggers() {}

    /** Wraps a trigger's body, so that it acts for everyone but us. It may end in a comment. */
    public static String guarded(String body) {
        return "%s\n%s\n; END IF".formatted(GUARD, body);
    }

    public static void requireAllStandAside(Session session, TablePlan plan) throws SQLException {
        TableName table = MysqlTable.nameOf(plan).qualified(session.endpoint().database());
        List<Trigger> triggers = session.query(
                TRIGGERS,
                row -> new Trigger(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4) + " " + row.getString(5),
                        row.getString(6)),
                table.schema(),
                table.name());
        Optional<Trigger> acting =
                triggers.stream().filter(trigger -> !trigger.standsAside()).findFirst();
        if (acting.isEmpty()) {
            return;
        }
        // All triggers are made again, which keeps their order.
        List<String> statements = new ArrayList<>(List.of("USE %s;".formatted(MysqlSql.quote(table.schema()))));
        for (Trigger trigger : triggers) {
            statements.add(remade(session, table, trigger));
        }
        throw PenstockException.fixable(
                ErrorCode.TARGET_SHAPE,
                ("Cannot write to the target's table %s: its trigger %s would act on rows that the source has finished with, and MySQL cannot turn it off."
                                + " Make it stand aside for Penstock alone, sending this as one text (mysql --delimiter=//).")
                        .formatted(plan.targetName(), acting.get().name()),
                String.join(" ", statements));
    }

    private static String remade(Session session, TableName table, Trigger trigger) throws SQLException {
        String name = MysqlSql.quote(trigger.name());
        String create = session.queryAsIs(
                        "SHOW CREATE TRIGGER %s.%s".formatted(MysqlSql.quote(table.schema()), name),
                        row -> row.getString(3))
                .get(0);
        Matcher head = BEFORE_BODY.matcher(create);
        String body = onOneLine(head.find() ? create.substring(head.end()) : trigger.body());
        int at = trigger.definer().lastIndexOf('@');
        return "SET sql_mode = %s; DROP TRIGGER %s; CREATE DEFINER = %s@%s TRIGGER %s %s ON %s FOR EACH ROW %s;"
                .formatted(
                        MysqlSql.string(trigger.mode()),
                        name,
                        MysqlSql.quote(trigger.definer().substring(0, at)),
                        MysqlSql.quote(trigger.definer().substring(at + 1)),
                        name,
                        trigger.event(),
                        MysqlSql.quote(table.name()),
                        trigger.standsAside() ? body : "%s %s; END IF".formatted(GUARD, body));
    }

    /** Messages are printed on one line, where a comment would swallow the rest. */
    private static String onOneLine(String body) {
        StringBuilder text = new StringBuilder();
        for (String line : body.split("\r?\n", -1)) {
            int end = LINE_COMMENT
                    .matcher(line)
                    .results()
                    .mapToInt(MatchResult::start)
                    .filter(at -> SqlSplitter.isClosed(Tokens.of(text + line.substring(0, at))))
                    .findFirst()
                    .orElse(line.length());
            text.append(line, 0, end);
            text.append(SqlSplitter.isClosed(Tokens.of(text.toString())) ? " " : "\\n");
        }
        return text.toString().strip().replaceFirst("\\s*;$", "");
    }
}
