package io.penstock.sources.postgres.filter;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the text of a function shows that it calls and reads. Postgres takes IMMUTABLE on trust, and keeps no record of what a body in
 * quotes depends on.
 */
public final class FunctionBody {
    private static final Pattern CLOCK_CONSTANT = Pattern.compile(
            "(?i)'\\s*%1$s\\s*'\\)*(\\s*::\\s*\\w+\\)*)*\\s*(::|\\sAS\\s)\\s*(date|time)|\\b(date|time\\w*|zone)\\s+'\\s*%1$s\\s*'"
                    .formatted(ClockWords.WORD.pattern()));

    private static final Pattern CHANGING_WORD =
            Pattern.compile("current_(date|time|timestamp|user|role|schema)|localtime(stamp)?|session_user");
    private static final Pattern CHANGING_FUNCTION = Pattern.compile(
            "now|(clock|statement|transaction)_timestamp|timeofday|random(_normal)?|gen_random_uuid|uuidv[47]|(next|curr|last)val"
                    + "|current_setting|(query|table|cursor)_to_xml|ts_stat|lo_get|pg_read_(binary_)?file");
    // These are PL/pgSQL's statement, and the calls of the other procedural languages.
    private static final Pattern DYNAMIC_SQL = Pattern.compile("execute|spi_\\w+");

    private static final Set<String> TAKE_FROM_AS_SYNTAX = Set.of("extract", "substring", "trim", "overlay");
    private static final Set<String> BEFORE_RELATION = Set.of("from", "join", "table");
    private static final Set<String> AFTER_FROM_LIST = Set.of(
            "select",
            "values",
            "where",
            "group",
            "having",
            "window",
            "order",
            "limit",
            "into",
            "loop",
            "returning",
            ";");

    /** @param schema null where the search path decides */
    record Name(@Nullable String schema, String name) {}

    /** One level of brackets. */
    private static final class Level {
        private final String function;
        private boolean inFromList;

        Level(String function, boolean inFromList) {
            this.function = function;
            this.inFromList = inFromList;
        }
    }

    private final List<String> tokens;
    private final Set<Name> calls = new LinkedHashSet<>();
    private final Set<Name> relations = new LinkedHashSet<>();

    public FunctionBody(String text) {
        this.tokens = FilterText.tokens(text);
        Deque<Level> levels = new ArrayDeque<>(List.of(new Level("", false)));
        boolean expectsRelation = false;
        for (int at = 0; at < tokens.size(); at++) {
            String token = tokens.get(at);
            Level level = levels.element();
            if (token.equals("(") || token.equals("[")) {
                levels.push(new Level(token(at - 1), expectsRelation));
            } else if ((token.equals(")") || token.equals("]")) && levels.size() > 1) {
                levels.pop();
                expectsRelation = false;
            } else if (BEFORE_RELATION.contains(token)) {
                expectsRelation = !TAKE_FROM_AS_SYNTAX.contains(level.function) && !isDistinctFrom(at);
                level.inFromList |= expectsRelation;
            } else if (AFTER_FROM_LIST.contains(token)) {
                level.inFromList = false;
                expectsRelation = false;
            } else if (token.equals(",")) {
                expectsRelation = level.inFromList;
            } else if (!token.equals(".")
                    && !token(at + 1).equals(".")
                    && !Set.of("only", "lateral").contains(token)) {
                take(at, expectsRelation);
                expectsRelation = false;
            }
        }
    }

    /** Returns functions, and operators under their signs. Some of them are only keywords before a bracket. */
    Set<Name> calls() {
        return calls;
    }

    /** Returns the names that the body selects from, other than those that its own WITH defines. */
    Set<Name> relations() {
        return relations;
    }

    /** Returns the body's names and the text of its strings. */
    public Stream<String> words() {
        return tokens.stream().map(token -> token.replaceAll("^['\"]|['\"]$", ""));
    }

    /** Returns how the function's result can change with no change to its arguments, tables aside. It follows the word "which". */
    Optional<String> flaw() {
        if (CLOCK_CONSTANT.matcher(String.join(" ", tokens).replace(" )", ")")).find()) {
            return Optional.of("has a date such as 'now' or 'today'");
        } else if (tokens.stream().anyMatch(DYNAMIC_SQL.asMatchPredicate())) {
            return Optional.of("runs SQL that it puts together itself");
        }
        return Stream.concat(
                        tokens.stream().filter(CHANGING_WORD.asMatchPredicate()).map(word -> "reads " + word),
                        calls.stream()
                                .filter(call ->
                                        call.schema() == null || call.schema().equals("pg_catalog"))
                                .map(Name::name)
                                .filter(CHANGING_FUNCTION.asMatchPredicate())
                                .map("calls %s()"::formatted))
                .findFirst();
    }

    private void take(int at, boolean expectsRelation) {
        Name name = new Name(token(at - 1).equals(".") ? unquote(token(at - 2)) : null, unquote(token(at)));
        if (token(at + 1).equals("(") || FilterText.isOperator(token(at))) {
            calls.add(name);
        } else if (expectsRelation && (name.schema() != null || !isDefinedByWith(token(at)))) {
            relations.add(name);
        }
    }

    private boolean isDistinctFrom(int at) {
        return token(at - 1).equals("distinct") && Set.of("is", "not").contains(token(at - 2));
    }

    /**
     * Looks for a definition such as {@code WITH name (a, b) AS (…)}. A query that hides a table under its own name, and reads that,
     * is not told apart.
     */
    private boolean isDefinedByWith(String name) {
        return Pattern.compile("(^| )(with|recursive|\\) ,) %s (\\([^()]*\\) )?as ((not )?materialized )?\\("
                        .formatted(Pattern.quote(name)))
                .matcher(String.join(" ", tokens))
                .find();
    }

    private String token(int at) {
        return at >= 0 && at < tokens.size() ? tokens.get(at) : "";
    }

    private static String unquote(String token) {
        return token.length() > 1 && token.startsWith("\"")
                ? token.substring(1, token.length() - 1).replace("\"\"", "\"")
                : token;
    }
}
