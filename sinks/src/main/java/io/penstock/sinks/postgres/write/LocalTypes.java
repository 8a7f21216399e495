package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Names a Postgres source's types as the target knows them. They go where {@code schemas} sends their schema's tables. But a database has an extension only once, in
 * whichever schema it has it.
 */
public record LocalTypes(Session session, TablePlan plan) {
    private static final String MOVED = """
            SELECT n.nspname, format('%I.%I', ?::text, t.typname), format('%I.%I', n.nspname, t.typname)
            FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace
            JOIN pg_depend d ON d.refclassid = 'pg_extension'::regclass AND d.refobjid = e.oid AND d.classid = 'pg_type'::regclass
            JOIN pg_type t ON t.oid = d.objid
            WHERE e.extname = ?::text AND n.nspname <> ?::text
            """;

    private static final String PART = "(?:\"(?:[^\"]|\"\")++\"|[^\".,)\\s]++)";
    private static final Pattern QUALIFIED = Pattern.compile(PART + "\\.(" + PART + ")");
    private static final Pattern MULTIRANGE = Pattern.compile("multirange_type_name = (%1$s\\.%1$s)".formatted(PART));

    /** @param definition the name of the extension or the type that brings it */
    private record Move(String definition, String schema, String from, String to) {}

    public String typeOf(Column source) throws SQLException {
        return moved(source.type(), movesOf(source));
    }

    /** Returns the definitions in an order in which they can be created. */
    public List<TypeDefinition> definitionsOf(Column source) throws SQLException {
        List<Move> moves = movesOf(source);
        return plan.typeDefinitions(source).stream()
                .map(definition -> new TypeDefinition(
                        definition.kind(),
                        moves.stream()
                                .filter(move -> move.definition().equals(definition.name()))
                                .map(Move::schema)
                                .findFirst()
                                .orElse(definition.schema()),
                        definition.kind() == TypeDefinition.Kind.TYPE
                                ? moved(definition.name(), moves)
                                : definition.name(),
                        definition.createSql() == null ? null : moved(definition.createSql(), moves)))
                .toList();
    }

    private List<Move> movesOf(Column source) throws SQLException {
        List<Move> moves = new ArrayList<>();
        for (TypeDefinition definition : plan.typeDefinitions(source)) {
            if (definition.kind() == TypeDefinition.Kind.EXTENSION) {
                moves.addAll(SearchPath.ours(
                        session,
                        () -> session.query(
                                MOVED,
                                row -> new Move(
                                        definition.name(), row.getString(1), row.getString(2), row.getString(3)),
                                definition.schema(),
                                definition.name(),
                                definition.schema())));
            } else if (definition.kind() == TypeDefinition.Kind.TYPE) {
                moves.addAll(movesBySchemas(definition));
            }
        }
        return moves;
    }

    /** A range brings a multirange. The new schema is spelled as the server prints it, so that definitions compare. */
    private List<Move> movesBySchemas(TypeDefinition type) throws SQLException {
        String schema = plan.onTarget().schemaOf(type.schema());
        if (schema.equals(type.schema())) {
            return List.of();
        }
        String spelled = session.text("SELECT pg_catalog.quote_ident(?)", schema);
        return Stream.concat(
                        Stream.of(type.name()),
                        MULTIRANGE
                                .matcher(Objects.toString(type.createSql(), ""))
                                .results()
                                .map(name -> name.group(1)))
                .map(QUALIFIED::matcher)
                .filter(Matcher::matches)
                .map(name -> new Move(type.name(), schema, name.group(), spelled + "." + name.group(1)))
                .toList();
    }

    /** A string is matched too, so that a name inside it is passed over. */
    private static String moved(String sql, List<Move> moves) {
        if (moves.isEmpty()) {
            return sql;
        }
        Map<String, String> names =
                moves.stream().collect(Collectors.toMap(Move::from, Move::to, (first, again) -> first));
        String any = names.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|"));
        return Pattern.compile("'[^']*'|(?<![\\w\"])(" + any + ")(?![\\w\"])")
                .matcher(sql)
                .replaceAll(found -> Matcher.quoteReplacement(names.getOrDefault(found.group(), found.group())));
    }
}
