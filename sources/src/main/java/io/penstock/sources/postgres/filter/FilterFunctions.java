package io.penstock.sources.postgres.filter;

import io.penstock.dialects.Session;
import io.penstock.model.filter.Filter;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The functions that a filter calls, and those that their bodies call, as the catalog has them now. Built-in ones are left out. */
public final class FilterFunctions {
    private static final int MAX_FUNCTIONS = 1000;

    // An extension's operators are left to it, or every = would bring in those of all its types.
    private static final String BY_NAME = """
            SELECT n.nspname, p.proname, oidvectortypes(p.proargtypes), p.xmin,
              l.lanname IN ('c', 'internal'), p.provolatile = 'v', coalesce(pg_get_function_sqlbody(p.oid), p.prosrc),
              concat_ws(' ', l.lanname, p.probin, p.prorettype::regtype, p.provolatile, p.proisstrict, p.proconfig, pg_get_function_arguments(p.oid)),
              coalesce((SELECT substr(setting, 13) FROM unnest(p.proconfig) AS setting WHERE setting LIKE 'search\\_path=%'), '')
            FROM (SELECT DISTINCT found.oid FROM unnest(?::text[], ?::text[]) AS wanted(schema, name)
              JOIN pg_namespace n ON n.nspname = wanted.schema, LATERAL (
                SELECT oid FROM pg_proc WHERE proname = wanted.name::name AND pronamespace = n.oid
                UNION ALL SELECT oprcode::oid FROM pg_operator o WHERE oprname = wanted.name::name AND oprnamespace = n.oid
                  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e')) AS found) AS ids
            JOIN pg_proc p USING (oid) JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
            WHERE p.oid >= 16384 ORDER BY 1, 2, 3
            """;

    private static final String RELATION = """
            SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relname = ?::text AND n.nspname = coalesce(?::text, n.nspname) AND c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S') ORDER BY 1
            """;

    /**
     * @param version of its catalog row
     * @param header all that it is declared with, other than its body
     * @param ownPath the search path that it sets, if any
     */
    private record Routine(
            Filter.Call call,
            String version,
            boolean compiled,
            boolean isVolatile,
            String body,
            String header,
            String ownPath) {
        FunctionBody parsed() {
            return new FunctionBody(compiled ? "" : body);
        }
    }

    private final Session session;
    private final Map<Filter.Call, Routine> called = new LinkedHashMap<>();
    // These functions have the name of one that the filter calls. A new one could take its place.
    private final List<Filter.Call> namesakes = new ArrayList<>();

    /** The session has our own search path. */
    public FilterFunctions(Session session, Filter.Basis basis) throws SQLException {
        this.session = session;
        Deque<Routine> unread = new ArrayDeque<>();
        for (Routine found : find(basis.calls().stream()
                .flatMap(call -> Stream.concat(Stream.of(call.schema()), basis.searchPath().stream())
                        .map(schema -> new FunctionBody.Name(schema, call.name()))))) {
            if (basis.calls().contains(found.call())) {
                called.put(found.call(), found);
                unread.add(found);
            } else if (!found.compiled()) {
                namesakes.add(found.call());
            }
        }
        while (!unread.isEmpty() && called.size() <= MAX_FUNCTIONS) {
            for (Routine found : find(namesIn(unread.remove(), basis.searchPath()))) {
                if (called.putIfAbsent(found.call(), found) == null) {
                    unread.add(found);
                }
            }
        }
    }

    /** Returns why one of the functions can give another result for the same row. */
    Optional<String> flaw() throws SQLException {
        if (called.size() > MAX_FUNCTIONS) {
            return Optional.of("it calls more than %d functions, which is too many to check".formatted(MAX_FUNCTIONS));
        }
        for (Routine routine : called.values()) {
            Optional<String> flaw = flawOf(routine);
            if (flaw.isPresent()) {
                return Optional.of(
                        "it depends on %s(), which %s".formatted(routine.call().name(), flaw.get()));
            }
        }
        return Optional.empty();
    }

    /** Returns the names and strings in the functions' bodies. */
    public Stream<String> words() {
        return called.values().stream().flatMap(routine -> routine.parsed().words());
    }

    /** A definition stays the same when a function is made again as it was. */
    public Stream<String> definitions() {
        return Stream.concat(
                called.values().stream()
                        .flatMap(routine -> Stream.of(describe(routine.call()), routine.header(), routine.body())),
                namesakes.stream().map(FilterFunctions::describe));
    }

    public List<String> versions() {
        return called.values().stream().map(Routine::version).toList();
    }

    public static String describe(Filter.Call call) {
        return "%s.%s(%s)".formatted(call.schema(), call.name(), call.arguments());
    }

    private Optional<String> flawOf(Routine routine) throws SQLException {
        if (routine.compiled() && routine.isVolatile()) {
            return Optional.of("is VOLATILE");
        }
        FunctionBody body = routine.parsed();
        for (FunctionBody.Name relation : body.relations()) {
            Optional<String> table =
                    session.queryFirst(RELATION, row -> row.getString(1), relation.name(), relation.schema());
            if (table.isPresent()) {
                return Optional.of("reads " + table.get());
            }
        }
        return body.flaw();
    }

    /** The types of the arguments are not known, so every function that has the name counts. */
    private static Stream<FunctionBody.Name> namesIn(Routine routine, List<String> searchPath) {
        List<String> schemas = Stream.concat(
                        Stream.concat(Stream.of(routine.call().schema()), searchPath.stream()),
                        new FunctionBody(routine.ownPath()).words())
                .distinct()
                .toList();
        return routine.parsed().calls().stream()
                .flatMap(call -> call.schema() != null
                        ? Stream.of(call)
                        : schemas.stream().map(schema -> new FunctionBody.Name(schema, call.name())));
    }

    private List<Routine> find(Stream<FunctionBody.Name> qualified) throws SQLException {
        List<FunctionBody.Name> names = qualified.toList();
        return names.isEmpty()
                ? List.of()
                : session.query(
                        BY_NAME,
                        row -> new Routine(
                                new Filter.Call(row.getString(1), row.getString(2), row.getString(3)),
                                row.getString(4),
                                row.getBoolean(5),
                                row.getBoolean(6),
                                row.getString(7),
                                row.getString(8),
                                row.getString(9)),
                        names.stream().map(FunctionBody.Name::schema).toArray(String[]::new),
                        names.stream().map(FunctionBody.Name::name).toArray(String[]::new));
    }
}
