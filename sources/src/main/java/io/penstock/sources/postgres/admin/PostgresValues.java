package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresPortableTypes;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.mask.ValueForm;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.ValueCatalog;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** What masks must know of the columns of a Postgres source. */
record PostgresValues(Session session) implements ValueCatalog {
    private static final String BASE_TYPE = """
            WITH RECURSIVE under(type, modifier, depth) AS (
                SELECT ?::text::regtype::oid, -1, 0
                UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM under JOIN pg_type ON oid = type AND typtype = 'd')
            SELECT CASE WHEN typname = 'citext' AND typtype = 'b' THEN 'citext' WHEN depth = 0 THEN ? ELSE format_type(oid, modifier) END
            FROM under JOIN pg_type ON oid = type ORDER BY depth DESC LIMIT 1
            """;

    @Override
    public ValueForm formOf(Column column) {
        String type = baseTypeOf(column);
        PortableType portable = PostgresPortableTypes.of(type);
        int maxChars = portable.isBounded() ? portable.size() : ValueForm.UNBOUNDED;
        return switch (PostgresCatalog.withoutModifier(type)) {
            case "text", "citext", "character varying" -> new ValueForm(ValueForm.Family.TEXT, maxChars, false);
            case "character", "bpchar" -> new ValueForm(ValueForm.Family.TEXT, maxChars, true);
            case "json" -> ValueForm.of(ValueForm.Family.JSON);
            case "inet" -> ValueForm.of(ValueForm.Family.ADDRESS);
            default -> ValueCatalog.formOf(portable);
        };
    }

    @Override
    public List<Boolean> areEqual(Column column, List<String> some, List<String> others) {
        // A citext is compared in lower case, whatever its collation.
        String compared =
                baseTypeOf(column).equals("citext") ? "lower(c0) = lower(c1)" : "c0 = c1" + PostgresSql.collate(column);
        return session.call("compare texts", () -> {
            // A server in another encoding refuses the characters that it lacks.
            if (!session.text("SHOW server_encoding").equals("UTF8")) {
                return Collections.nCopies(some.size(), false);
            }
            return SearchPath.ours(
                    session,
                    () -> session.query(
                            "SELECT %s FROM %s ORDER BY n".formatted(compared, PostgresSql.given(2)),
                            row -> row.getBoolean(1),
                            some.toArray(String[]::new),
                            others.toArray(String[]::new)));
        });
    }

    @Override
    public Optional<String> spell(Column column, String constant) {
        return session.call("read a constant", () -> {
            try {
                return Optional.of(SearchPath.ours(
                        session,
                        () -> session.queryAsIs(
                                        "SELECT " + PostgresSql.cast(PostgresSql.literal(constant), column),
                                        row -> row.getString(1))
                                .get(0)));
            } catch (SQLException e) {
                if (PostgresErrors.isPassing(e)) {
                    throw e;
                }
                return Optional.empty();
            }
        });
    }

    @Override
    public List<String> sample(TableName table, Column column, int most) {
        String sql = "SELECT v FROM (SELECT %s::text AS v FROM %s LIMIT %d) AS some_rows WHERE length(v) <= %d"
                .formatted(PostgresSql.quote(column.name()), PostgresSql.quote(table), most, MAX_SAMPLED_CHARS);
        return session.call("read " + table, () -> session.queryAsIs(sql, row -> row.getString(1)));
    }

    private String baseTypeOf(Column column) {
        return session.call(
                "inspect the type " + column.type(),
                () -> SearchPath.ours(session, () -> session.text(BASE_TYPE, column.type(), column.type())));
    }
}
