package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link.Form;
import io.penstock.model.table.Link.Pair;
import io.penstock.model.table.Link.Side;
import io.penstock.model.table.Link.Wrapper;
import io.penstock.sources.engine.common.Refusals;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Says how two columns are compared, so that two values get the same bytes exactly when the source holds them equal. Of two
 * citext columns, that is so by the {@code =} that {@link KeyOperators} names.
 */
public final class PostgresEquality {
    private static final String BASE_TYPE = """
            WITH RECURSIVE under(type, depth) AS (
                SELECT ?::text::regtype::oid, 0
                UNION ALL SELECT typbasetype, depth + 1 FROM under JOIN pg_type ON oid = type AND typtype = 'd')
            SELECT CASE WHEN t.typname = 'citext' AND t.typtype = 'b' THEN 'citext' ELSE format_type(t.oid, -1) END, depth > 0, t.typtype = 'e',
                   c.oid::regcollation::text, coalesce(c.collisdeterministic, true),
                   CASE WHEN NOT c.collisdeterministic THEN pg_collation_actual_version(c.oid) END
            FROM under JOIN pg_type t ON t.oid = type
            LEFT JOIN pg_collation c ON c.oid = coalesce(?::text::regcollation::oid, (SELECT typcollation FROM pg_type WHERE oid = ?::text::regtype))
            ORDER BY depth DESC LIMIT 1
            """;
    private static final String DEFAULT_COLLATION = "\"default\"";
    private static final String CITEXT = "citext";
    private static final String BPCHAR = "bpchar";
    private static final String VARCHAR = "character varying";
    private static final Set<String> NUMBERS = Set.of("smallint", "integer", "bigint", "numeric");
    private static final Set<String> TEXTS = Set.of("text", VARCHAR, BPCHAR, CITEXT);

    /** Within one type, equal values of these types are spelled alike. */
    private static final Set<String> SPELLED_ALIKE = Set.of(
            "boolean",
            "uuid",
            "bytea",
            "date",
            "timestamp without time zone",
            "timestamp with time zone",
            "time without time zone",
            "inet",
            "cidr",
            "macaddr",
            "macaddr8",
            "\"bit\"",
            "bit varying",
            "oid");

    private static final int HASHES = 4;
    private static final Wrapper AS_TEXT = new Wrapper("CAST(", " AS pg_catalog.text)");

    /**
     * A column with the type under its domains.
     *
     * @param version of the library behind its collation, if that is not deterministic
     */
    private record Typed(
            Column column,
            String type,
            boolean isDomain,
            boolean isEnum,
            String collation,
            boolean deterministic,
            String version) {
        boolean is(String name) {
            return type.equals(name);
        }
    }

    private PostgresEquality() {}

    /** The rule is the same whichever way round it is asked. Columns that cannot be compared exactly are refused. */
    public static Pair pair(Session session, Column from, Column to) throws SQLException {
        List<Typed> both = SearchPath.ours(session, () -> List.of(typed(session, from), typed(session, to)));
        Typed one = both.get(0);
        Typed other = both.get(1);
        if (NUMBERS.contains(one.type()) && NUMBERS.contains(other.type())) {
            return new Pair(
                    new Side(from), new Side(to), one.is("numeric") || other.is("numeric") ? Form.NUMBER : Form.BYTES);
        }
        if (TEXTS.contains(one.type()) && TEXTS.contains(other.type())) {
            return ofTexts(one, other);
        }
        if (!one.is(other.type()) || !(one.isEnum() || SPELLED_ALIKE.contains(one.type()))) {
            throw Refusals.incomparable(from, to, Refusals.INEXACT_TYPES);
        }
        return new Pair(spelledAlike(one), spelledAlike(other), Form.BYTES);
    }

    /** A domain over an enum has no operator of its own. */
    private static Side spelledAlike(Typed side) {
        return new Side(
                side.column(),
                side.isEnum() && side.isDomain() ? new Wrapper("CAST(", " AS " + side.type() + ")") : Wrapper.NONE,
                null);
    }

    private static Pair ofTexts(Typed one, Typed other) {
        if (one.is(CITEXT) && other.is(CITEXT)) {
            // A citext ignores the column's collation.
            Wrapper lower = Wrapper.of(value ->
                    "pg_catalog.lower(%s COLLATE pg_catalog.%s)".formatted(AS_TEXT.around(value), DEFAULT_COLLATION));
            return new Pair(
                    new Side(one.column(), Wrapper.NONE, lower),
                    new Side(other.column(), Wrapper.NONE, lower),
                    Form.BYTES);
        }
        // The server lets any collation win over the default one, and refuses to choose between two others.
        Typed winner = Collections.min(
                List.of(one, other),
                Comparator.comparing((Typed side) -> side.collation().equals(DEFAULT_COLLATION))
                        .thenComparing(side -> !side.deterministic())
                        .thenComparing(Typed::collation));
        // A char(n) pads against its like and a varchar. Against any other text it only loses its own spaces.
        boolean hasChar = one.is(BPCHAR) || other.is(BPCHAR);
        boolean pads = hasChar && Stream.of(one, other).allMatch(side -> side.is(BPCHAR) || side.is(VARCHAR));
        Wrapper canonical = !winner.deterministic() ? hashes(winner, pads) : hasChar && !pads ? AS_TEXT : null;
        return new Pair(
                new Side(one.column(), compared(one, winner), canonical),
                new Side(other.column(), compared(other, winner), canonical),
                pads && canonical == null ? Form.PADDED : Form.BYTES);
    }

    private static Wrapper compared(Typed side, Typed winner) {
        Wrapper typed = side.is(CITEXT) ? AS_TEXT : Wrapper.NONE;
        boolean asItIs = side.collation().equals(winner.collation())
                || (side.collation().equals(DEFAULT_COLLATION) && winner.deterministic());
        return asItIs
                ? typed
                : Wrapper.of(value -> "(%s COLLATE %s)".formatted(typed.around(value), winner.collation()));
    }

    /** No function gives a sort key, but these hashes are of one. They change with the library's version, and so the link's digest must. */
    private static Wrapper hashes(Typed collated, boolean pads) {
        return Wrapper.of(value -> {
            String text = AS_TEXT.around(pads ? "CAST(%s AS pg_catalog.bpchar)".formatted(value) : value);
            return "pg_catalog.encode(%s, 'hex') /* %s */"
                    .formatted(
                            PostgresSql.list(
                                    HASHES,
                                    " OPERATOR(pg_catalog.||) ",
                                    seed -> "pg_catalog.int8send(pg_catalog.hashtextextended(%s COLLATE %s, %d))"
                                            .formatted(text, collated.collation(), seed + 1)),
                            collated.version().replaceAll("[^\\w.]", ""));
        });
    }

    private static Typed typed(Session session, Column column) throws SQLException {
        return session.queryOne(
                BASE_TYPE,
                row -> new Typed(
                        column,
                        row.getString(1),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        Objects.toString(row.getString(4), ""),
                        row.getBoolean(5),
                        Objects.toString(row.getString(6), "")),
                column.type(),
                column.collation(),
                column.type());
    }
}
