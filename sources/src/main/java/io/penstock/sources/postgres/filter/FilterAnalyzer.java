package io.penstock.sources.postgres.filter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.NodeTree;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.postgres.table.TableSql;
import io.penstock.sources.postgres.table.UserTables;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** Has the source parse a filter, and reads from its parse tree what the filter depends on. Nothing is created. */
public final class FilterAnalyzer {
    private static final int TRIAL_ROWS = 100;
    private static final String BAD_PATTERN = "2201B";

    private static final String FUNCTIONS = """
            SELECT p.proname, p.provolatile, p.oid < 16384 AS built_in, l.lanname = 'c' AS compiled,
                   p.oid IN (SELECT oprcode::oid FROM pg_operator UNION ALL SELECT castfunc FROM pg_cast) AS operator,
                   n.nspname, oidvectortypes(p.proargtypes)
            FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
            WHERE p.oid = ANY (?::oid[] || ARRAY(SELECT oprcode::oid FROM pg_operator WHERE oid = ANY (?::oid[])))
            ORDER BY 1, 6, 7
            """;

    /** Postgres calls these functions stable only because they read settings, and every connection of ours has the same. */
    private static final Pattern STABLE_BY_SETTINGS = Pattern.compile(
            "array_to_(string|json)|concat(_ws)?|convert(_from|_to)?|date_(add|part|subtract|trunc)|extract|format|length"
                    + "|jsonb?_(build_\\w+|populate_record|to_tsvector)|jsonb_path_\\w+_tz|make_timestamptz|overlaps"
                    + "|quote_(literal|nullable)|row_to_json|timezone|timestamptz|to_(char|date|jsonb?|number|timestamp|tsvector)"
                    + "|(plain|phrase|websearch_)?to_tsquery");

    private record UsedFunction(
            Filter.Call call, String volatility, boolean builtIn, boolean compiled, boolean operator) {
        boolean isDeterministic() {
            boolean bySettings = builtIn
                    ? operator || STABLE_BY_SETTINGS.matcher(call.name()).matches()
                    : compiled && call.name().equals("unaccent");
            return volatility.equals("i") || (volatility.equals("s") && bySettings);
        }

        /** The server's own operators and casts never change. */
        boolean mayChange() {
            return !builtIn || !operator || FilterSettings.areReadBy(call.name());
        }
    }

    private final Session session;
    private final Known known;
    private final TableSchema table;
    private final List<PostgresCatalog.Attribute> attributes;

    /** What the analyzers of one plan have read of functions, since many tables tend to have the same filter. */
    public static final class Known {
        private final Map<String, List<UsedFunction>> byOids = new HashMap<>();
    }

    public FilterAnalyzer(Session session, TableSchema table, List<PostgresCatalog.Attribute> attributes, Known known) {
        this.known = known;
        this.session = session;
        this.table = table;
        this.attributes = attributes;
    }

    public Filter analyze(String sql) throws SQLException {
        Refusals.requireShortFilter(table.name(), sql);
        Optional<String> flaw = FilterText.flaw(sql);
        if (flaw.isPresent()) {
            throw invalid(flaw.get());
        }
        try {
            NodeTree tree = parse(sql);
            List<UsedFunction> functions = functionsOf(tree);
            requireDeterministic(sql, tree, functions);
            List<Filter.Basis> bases = basisOf(sql, functions).stream().toList();
            List<Integer> inputs = inputsOf(tree);
            PostgresFilterEvaluator.evaluate(session, table, Filter.enclose(sql) + " IS TRUE", inputs, List.of());
            tryOnSomeRows(sql);
            // The server's printed form hides a COLLATE, whose node has the shorter name on Postgres 14, and does not
            // say whose operator it shows.
            boolean readable = !tree.hasNode("COLLATEEXPR")
                    && !tree.hasNode("COLLATE")
                    && functions.stream().allMatch(UsedFunction::builtIn);
            return new Filter(
                    sql,
                    inputs,
                    readable ? new ConditionParser(attributes).parse(printed(sql)) : new Condition.Opaque(),
                    bases);
        } catch (SQLException e) {
            throw rejected(e);
        }
    }

    private NodeTree parse(String sql) throws SQLException {
        session.execute("SET client_min_messages = log; SET debug_pretty_print = off; SET debug_print_parse = on");
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(probe(sql));
            for (SQLWarning notice = statement.getWarnings(); notice != null; notice = notice.getNextWarning()) {
                ServerErrorMessage message = ((PSQLWarning) notice).getServerErrorMessage();
                String detail = message == null ? null : message.getDetail();
                if (detail != null && detail.startsWith("{QUERY")) {
                    return new NodeTree(detail);
                }
            }
        } finally {
            session.execute("RESET client_min_messages; RESET debug_print_parse");
        }
        throw new PenstockException(
                ErrorCode.SERVER_SETTING,
                "Cannot check the filter of %s: the source did not return its parse tree. Connect to the server directly, without a proxy."
                        .formatted(table.name()));
    }

    private String probe(String sql) {
        return "SELECT FROM %s WHERE %s LIMIT 0".formatted(TableSql.from(table.name()), Filter.enclose(sql));
    }

    private List<UsedFunction> functionsOf(NodeTree tree) throws SQLException {
        String oids = Arrays.toString(tree.functionOids()) + Arrays.toString(tree.operatorOids());
        if (!known.byOids.containsKey(oids)) {
            known.byOids.put(oids, readFunctions(tree));
        }
        return requireNonNull(known.byOids.get(oids));
    }

    private List<UsedFunction> readFunctions(NodeTree tree) throws SQLException {
        return SearchPath.ours(
                session,
                () -> session.query(
                        FUNCTIONS,
                        row -> new UsedFunction(
                                new Filter.Call(row.getString(6), row.getString(1), row.getString(7)),
                                row.getString(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                row.getBoolean(5)),
                        tree.functionOids(),
                        tree.operatorOids()));
    }

    private void requireDeterministic(String sql, NodeTree tree, List<UsedFunction> functions) throws SQLException {
        if (tree.hasNode("SUBLINK")) {
            throw Refusals.subquery(table.name());
        }
        if (tree.hasNode("SQLVALUEFUNCTION")) {
            throw nondeterministic("it reads the current time or user");
        }
        if (tree.columnNumbers().stream().anyMatch(number -> number < 0)) {
            throw nondeterministic("it reads a system column");
        }
        for (UsedFunction function : functions) {
            if (!function.isDeterministic()) {
                throw nondeterministic("it calls %s(), which is not IMMUTABLE"
                        .formatted(function.call().name()));
            }
        }
        if (ClockWords.areCastIn(session, tree)) {
            throw nondeterministic("it has a date such as 'now' or 'today'");
        }
        // 'today' is already a constant in the tree. Spoil such words, and see whether a date fails to parse.
        String spoiled = FilterText.withStringsChanged(
                sql, string -> ClockWords.WORD.matcher(string).replaceAll("x$1"));
        try {
            if (!spoiled.equals(sql)) {
                session.execute(probe(spoiled));
            }
        } catch (SQLException e) {
            if (PostgresErrors.is(e, "22007")) {
                throw nondeterministic("it has a date such as 'now' or 'today'");
            } else if (PostgresErrors.isPassing(e)) {
                throw e;
            }
        }
    }

    /**
     * The result is empty if the filter's text alone decides what it means. It refuses a function whose body shows that it is not as
     * IMMUTABLE as it says.
     */
    private Optional<Filter.Basis> basisOf(String sql, List<UsedFunction> functions) throws SQLException {
        List<Filter.Call> calls = functions.stream()
                .filter(UsedFunction::mayChange)
                .map(UsedFunction::call)
                .toList();
        if (calls.isEmpty() && !FilterSettings.AMBIGUOUS_DATE.matcher(sql).find()) {
            return Optional.empty();
        }
        Filter.Basis basis = new Filter.Basis(sql, calls, UserTables.searchPath(session));
        Optional<String> flaw = SearchPath.ours(session, () -> new FilterFunctions(session, basis).flaw());
        if (flaw.isPresent()) {
            throw nondeterministic(flaw.get());
        }
        return Optional.of(basis);
    }

    /** Some mistakes, such as a broken pattern, show only when there is a value to try them on. */
    private void tryOnSomeRows(String sql) throws SQLException {
        try {
            session.execute("SELECT %s IS TRUE FROM %s LIMIT %d"
                    .formatted(Filter.enclose(sql), TableSql.from(table.name()), TRIAL_ROWS));
        } catch (SQLException e) {
            if (PostgresErrors.is(e, BAD_PATTERN) || !PostgresErrors.isAboutValue(e)) {
                throw e;
            }
            throw Refusals.filterFailed(table.name(), "a row", PostgresErrors.describe(e));
        }
    }

    private List<Integer> inputsOf(NodeTree tree) {
        Set<Integer> numbers = tree.columnNumbers();
        return IntStream.range(0, attributes.size())
                .filter(place -> numbers.contains(0)
                        || numbers.contains(attributes.get(place).number()))
                .boxed()
                .toList();
    }

    /** Returns the filter as the planner prints it: fully bracketed, with every cast spelled out and every literal already read. */
    private String printed(String sql) throws SQLException {
        String columns = table.columns().stream()
                .map(column -> PostgresSql.quote(column.name()) + " " + column.type() + PostgresSql.collate(column))
                .collect(joining(", "));
        List<String> plan =
                session.texts("EXPLAIN (VERBOSE, COSTS OFF) SELECT %s AND true FROM json_to_record('{}') AS %s(%s)"
                        .formatted(
                                FilterText.forPreparing(Filter.enclose(sql)), TableSql.alias(table.name()), columns));
        return plan.get(1).replaceFirst("^\\s*Output: ", "");
    }

    private PenstockException rejected(SQLException failure) {
        if (PostgresErrors.isPassing(failure) || PostgresErrors.is(failure, PostgresErrors.INSUFFICIENT_PRIVILEGE)) {
            return session.failure("check the filter of " + table.name(), failure);
        }
        String words = PostgresErrors.serverWords(failure);
        if (!PostgresErrors.is(failure, "42703")) {
            return invalid("the source says: " + words);
        }
        Matcher name = Pattern.compile("\"(.+)\"").matcher(words);
        String suggestion = name.find() ? Spelling.suggest(name.group(1), table.columnNames()) : "";
        return new PenstockException(
                ErrorCode.UNKNOWN_COLUMN,
                "Cannot use the filter of %s: %s.%s Correct it; text goes in 'single' quotes, and mixed-case names in \"double\" ones."
                        .formatted(table.name(), words, suggestion));
    }

    private PenstockException invalid(String evidence) {
        return Refusals.invalidFilter(table.name(), evidence);
    }

    private PenstockException nondeterministic(String evidence) {
        return Refusals.nondeterministicFilter(table.name(), evidence);
    }
}
