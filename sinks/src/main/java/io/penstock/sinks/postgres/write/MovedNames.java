package io.penstock.sinks.postgres.write;

import static io.penstock.dialects.postgres.PostgresSql.literal;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Statements;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives the names in SQL that a Postgres source has printed, each with its schema, the ones that {@code rename} and {@code schemas} choose. */
public final class MovedNames {
    private static final String NAME = "(\"(?:[^\"]|\"\")++\"|[\\p{L}_][\\p{L}\\d_$]*+)";
    // The pattern matches, in turn: a function's body; a string, with what shows it to hold SQL; a schema; and a name,
    // with its schema if it has one.
    private static final Pattern TOKEN =
            Pattern.compile("(?s)(\\$\\w*\\$).*?\\1|(DO |EXECUTE |to_regclass\\(|identity = )?'((?:[^']|'')*+)'(::reg)?"
                    + "|(SCHEMA (?:IF NOT EXISTS )?)" + NAME + "|" + NAME + "(?:\\." + NAME + ")?");
    private static final Pattern BODY = Pattern.compile("(?s)(\\$\\w*\\$).*?\\1|\n SET search_path [^\n]*");

    // An extension stays in the source's schema for it, since a database can have it only once.
    private static final String OF_EXTENSIONS = """
            SELECT DISTINCT o.schema, names[cardinality(names)] FROM pg_depend, pg_identify_object(classid, objid, 0) AS o,
              LATERAL (SELECT CASE WHEN o.name IS NULL THEN object_names ELSE parse_ident(o.name) END FROM pg_identify_object_as_address(classid, objid, 0)) AS a(names)
            WHERE deptype = 'e' AND refobjid >= 16384 AND o.schema IS NOT NULL
            """;

    private final Map<String, String> schemas = new HashMap<>();
    private final Map<TableName, TableName> renamed = new HashMap<>();
    private final Map<String, String> spelled = new HashMap<>();
    private final Set<TableName> staying = new HashSet<>();

    public MovedNames(Session session, Scope scope) throws SQLException {
        for (TablePlan table : scope.tables()) {
            schemas.putAll(table.onTarget().schemas());
            if (!PostgresTable.nameOf(table).equals(inItsSchema(table.name()))) {
                renamed.put(table.name(), PostgresTable.nameOf(table));
            }
        }
        schemas.entrySet().removeIf(schema -> schema.getKey().equals(schema.getValue()));
        String[] names = Stream.concat(
                        schemas.values().stream(),
                        renamed.values().stream().flatMap(name -> Stream.of(name.schema(), name.name())))
                .toArray(String[]::new);
        if (names.length > 0) {
            session.query(
                            "SELECT name, quote_ident(name) FROM pg_catalog.unnest(?::text[]) AS name",
                            row -> Map.entry(row.getString(1), row.getString(2)),
                            (Object) names)
                    .forEach(name -> spelled.put(name.getKey(), name.getValue()));
        }
        if (!schemas.isEmpty()) {
            staying.addAll(
                    session.query(OF_EXTENSIONS, row -> new TableName(unquote(row.getString(1)), row.getString(2))));
        }
    }

    /** Returns the target's name for a table, a partition or any other object. */
    public TableName of(TableName name) {
        return staying.contains(name) ? name : renamed.getOrDefault(name, inItsSchema(name));
    }

    public String in(String sql) {
        return (schemas.isEmpty() && renamed.isEmpty()) || sql.startsWith("CREATE EXTENSION ")
                ? sql
                : TOKEN.matcher(sql).replaceAll(token -> Matcher.quoteReplacement(moved(token)));
    }

    public Statements in(Statements sql) {
        String replace = sql.replace();
        return new Statements(
                in(sql.create()),
                replace == null ? null : in(replace),
                in(sql.drop()),
                in(sql.probe()),
                sql.constraint());
    }

    /** Changes an index, a default, a check or a foreign key of the table, and nothing else. */
    public Feature in(TablePlan table, Feature feature) {
        if (feature instanceof Feature.Index index) {
            return new Feature.Index(
                    index.name(),
                    index.unique(),
                    index.form(),
                    index.columns(),
                    index.parts(),
                    in(index.sql()),
                    index.needs(),
                    index.locale());
        } else if (feature instanceof Feature.Default value) {
            // The sequence of an identity column must be in its table's schema.
            String home =
                    Matcher.quoteReplacement(spell(PostgresTable.nameOf(table).schema()));
            String sql = in(value.sql());
            return value.worded(
                    renamed.containsKey(table.name())
                            ? sql.replaceFirst("^(ADD [A-Z ]+\\(SEQUENCE NAME )" + NAME, "$1" + home)
                            : sql,
                    value.needs());
        } else if (feature instanceof Feature.Check check) {
            return new Feature.Check(check.name(), check.columns(), in(check.sql()), check.needs());
        }
        return feature instanceof Feature.ForeignKey key ? key.worded(key.name(), in(key.sql())) : feature;
    }

    /** Returns why its names cannot all be changed. A query calls a table by its name alone, and the server does not parse most functions. */
    public Optional<String> flawOf(Feature.Worded feature) {
        for (Feature.Read read : feature.reads()) {
            if (renamed.containsKey(read.table())) {
                return Optional.of("it uses %s, which has another name on the target".formatted(read.table()));
            }
        }
        return BODY.matcher(
                        feature.noun().equals("function") || feature.noun().equals("procedure")
                                ? feature.sql().create()
                                : "")
                .results()
                .flatMap(body -> schemas.keySet().stream().filter(schema -> mentions(body.group(), schema)))
                .findFirst()
                .map("its text names the schema %s, which has another name on the target"::formatted);
    }

    private static boolean mentions(String body, String schema) {
        String end = body.startsWith("$") ? "\"?\\s*\\." : "'";
        return Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(schema) + end)
                .matcher(body)
                .find();
    }

    private String moved(MatchResult token) {
        if (token.group(3) != null && (token.group(2) != null || token.group(4) != null)) {
            return Objects.toString(token.group(2), "")
                    + literal(in(token.group(3).replace("''", "'")))
                    + Objects.toString(token.group(4), "");
        } else if (token.group(5) != null) {
            String schema = unquote(token.group(6));
            return token.group(5) + spell(schemas.getOrDefault(schema, schema));
        } else if (token.group(8) == null) {
            return token.group();
        }
        TableName name = new TableName(unquote(token.group(7)), unquote(token.group(8)));
        TableName now = of(name);
        return now.equals(name)
                ? token.group()
                : spell(now.schema()) + "." + (now.name().equals(name.name()) ? token.group(8) : spell(now.name()));
    }

    private TableName inItsSchema(TableName name) {
        return new TableName(schemas.getOrDefault(name.schema(), name.schema()), name.name());
    }

    /** Spells a name as the server would, so that the two can be compared. */
    private String spell(String name) {
        return spelled.getOrDefault(name, PostgresSql.quote(name));
    }

    private static String unquote(String name) {
        return name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    }
}
