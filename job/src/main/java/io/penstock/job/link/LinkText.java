package io.penstock.job.link;

import static java.util.stream.Collectors.joining;

import io.penstock.model.filter.Filter;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Writes links as a pipeline file has them. */
public final class LinkText {
    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final Pattern BARE_YAML = Pattern.compile("(?!null$)[a-z_][a-z0-9_.]*");
    // These are the characters that YAML does not allow in a file, or takes for the end of a line.
    public static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\x{2028}\\x{2029}\\x{FEFF}\\x{FFFE}\\x{FFFF}]");

    private final NameRules naming;
    private final Function<TableName, String> sqlNames;

    public LinkText(NameRules naming, Function<TableName, String> sqlNames) {
        this.naming = naming;
        this.sqlNames = sqlNames;
    }

    public static LinkText of(SourceAdmin source) {
        return new LinkText(source.naming(), source::sqlName);
    }

    /** Returns the shortest name by which the source still finds the table. */
    public String name(TableName table) {
        boolean inDefault = table.isInDefaultSchema() || naming.defaultSchemas().indexOf(table.schema()) == 0;
        if (!PLAIN.matcher(table.name()).matches()
                || !(inDefault || PLAIN.matcher(table.schema()).matches())) {
            return sqlNames.apply(table);
        }
        return inDefault ? table.name() : table.toString();
    }

    public static String keyOf(Link.Kind kind) {
        return kind == Link.Kind.FOLLOWS ? "follows" : "referenced-by";
    }

    /** Returns what stands after the table's name, as in {@code {follows: orders}}. Its links are written out. */
    public String entry(TablePlan table, TableRequest request, KeyGraph keys) {

        Filter filter = table.filter();

        StringJoiner entry = new StringJoiner(", ", "{", "}");
        if (filter != null) {
            entry.add("where: " + scalar(filter.sql()));
        }
        for (Link.Kind kind : Link.Kind.values()) {
            List<Join> joins = References.into(table, kind);
            if (!joins.isEmpty()) {
                entry.add(links(joins, keys));
            }
        }
        Map.of("columns", request.columns(), "exclude", request.exclude()).forEach((key, names) -> {
            if (!names.isEmpty()) {
                entry.add(key + ": " + names.stream().map(LinkText::scalar).collect(joining(", ", "[", "]")));
            }
        });
        return entry.toString();
    }

    /** Returns the key and the value for some links of one kind, as in {@code follows: orders}. */
    public String links(List<Join> joins, KeyGraph keys) {
        String values = joins.stream().map(join -> value(join, keys)).sorted().collect(joining(", "));
        return keyOf(joins.get(0).kind()) + ": " + (joins.size() == 1 ? values : "[" + values + "]");
    }

    /** Returns the other table's bare name, if that means this link. */
    private String value(Join join, KeyGraph keys) {
        String table = scalar(name(join.from()));
        return keys.between(join.kind(), join.from(), join.to()).equals(List.of(join))
                ? table
                : "{table: %s, join: %s}"
                        .formatted(
                                table,
                                join.columns().stream()
                                        .map(pair -> scalar(pair.to()) + ": " + scalar(pair.from()))
                                        .collect(joining(", ", "{", "}")));
    }

    /** Writes any text as a key or a value of YAML. */
    public static String scalar(String text) {
        if (BARE_YAML.matcher(text).matches()) {
            return text;
        } else if (!UNPRINTABLE.matcher(text).find()) {
            return "'" + text.replace("'", "''") + "'";
        }
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return '"'
                + UNPRINTABLE
                        .matcher(escaped)
                        .replaceAll(found ->
                                "\\\\u%04x".formatted((int) found.group().charAt(0)))
                + '"';
    }
}
