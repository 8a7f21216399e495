package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a Postgres source's types as the target knows them. A database has an extension only once, and its schema can be another here. */
public record LocalTypes(Session session, TablePlan plan) {
    private static final String MOVED = """
            SELECT n.nspname, format('%I.%I', ?::text, t.typname), format('%I.%I', n.nspname, t.typname)
            FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace
            JOIN pg_depend d ON d.refclassid = 'pg_extension'::regclass AND d.refobjid = e.oid AND d.classid = 'pg_type'::regclass
            JOIN pg_type t ON t.oid = d.objid
            WHERE e.extname = ?::text AND n.nspname <> ?::text
            """;

    private record Move(String extension, String schema, String from, String to) {}

    public String typeOf(Column source) throws SQLException {
        return moved(source.type(), movesOf(source));
    }

    /** In an order in which they can be created. */
    public List<TypeDefinition> definitionsOf(Column source) throws SQLException {
        List<Move> moves = movesOf(source);
        return plan.typeDefinitions(source).stream()
                .map(definition -> new TypeDefinition(
                        definition.kind(),
                        moves.stream()
                                .filter(move -> move.extension().equals(definition.name()))
                                .map(Move::schema)
                                .findFirst()
                                .orElse(definition.schema()),
                        definition.name(),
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
            }
        }
        return moves;
    }

    /** A string is matched too, so that a name inside it is passed over. */
    private static String moved(String sql, List<Move> moves) {
        String result = sql;
        for (Move move : moves) {
            result = Pattern.compile("'[^']*'|(?<![\\w\"])(" + Pattern.quote(move.from()) + ")(?!\\w)")
                    .matcher(result)
                    .replaceAll(found -> found.group(1) == null ? "$0" : Matcher.quoteReplacement(move.to()));
        }
        return result;
    }
}
