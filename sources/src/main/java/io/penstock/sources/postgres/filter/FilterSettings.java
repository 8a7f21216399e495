package io.penstock.sources.postgres.filter;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that we leave as the source has them, and that change what some filters mean. */
public final class FilterSettings {
    static final Pattern AMBIGUOUS_DATE = Pattern.compile("\\b\\d{1,2}([/.-])\\d{1,2}\\1\\d+");

    private static final String TEXT_SEARCH = "default_text_search_config";

    /** The functions that read each setting. */
    private static final Map<String, Pattern> READERS = Map.of(
            TEXT_SEARCH,
            Pattern.compile("\\w*to_ts(vector|query)|ts_(match_t[tq]|headline|lexize)|@@|unaccent"),
            "lc_time",
            Pattern.compile("to_(char|date|timestamp)"),
            "lc_numeric",
            Pattern.compile("to_(char|number)"),
            "timezone_abbreviations",
            Pattern.compile("timezone|zone|make_timestamptz|to_timestamp"),
            "DateStyle",
            AMBIGUOUS_DATE);

    // This reads what a new session would get. ALTER DATABASE and ALTER ROLE do not reach this one.
    private static final String STATES = """
            SELECT name || '=' || CASE WHEN source = 'client' THEN reset_val ELSE coalesce((
                SELECT substr(entry, length(name) + 2) FROM pg_db_role_setting, unnest(setconfig) AS entry
                WHERE starts_with(entry, name || '=')
                  AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
                  AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
                ORDER BY setrole = 0, setdatabase = 0 LIMIT 1),
              CASE WHEN source IN ('global', 'database', 'user', 'database user') THEN '(reset)' ELSE reset_val END) END
            FROM pg_settings WHERE name = ANY (?::text[]) ORDER BY name
            """;

    private static final String DICTIONARIES = """
            WITH mapped AS (SELECT m.* FROM pg_ts_config c JOIN pg_ts_config_map m ON m.mapcfg = c.oid WHERE cfgname = ANY (?::text[]))
            SELECT concat_ws(' ', mapcfg::regconfig, maptokentype, mapseqno, mapdict::regdictionary) FROM mapped
            UNION ALL SELECT concat_ws(' ', oid::regdictionary, dictinitoption) FROM pg_ts_dict
              WHERE dictname = ANY (?::text[]) OR oid IN (SELECT mapdict FROM mapped)
            ORDER BY 1
            """;

    private final Session session;
    private final Map<List<String>, List<String>> statesByNames = new HashMap<>();

    /** An instance serves one look, on a session that has our own search path. */
    public FilterSettings(Session session) {
        this.session = session;
    }

    /** Returns whether a function of this name reads one of the settings. */
    static boolean areReadBy(String function) {
        return READERS.values().stream()
                .anyMatch(readers -> readers.matcher(function).matches());
    }

    /** Returns the states of the settings that a filter with these names and strings in it depends on. */
    public List<String> statesFor(List<String> words) throws SQLException {
        List<String> names = READERS.entrySet().stream()
                .filter(setting -> words.stream()
                        .anyMatch(word -> setting.getValue().matcher(word).lookingAt()))
                .map(Map.Entry::getKey)
                .toList();
        if (names.isEmpty()) {
            return List.of();
        }
        if (!statesByNames.containsKey(names)) {
            statesByNames.put(names, session.texts(STATES, (Object) names.toArray(String[]::new)));
        }
        List<String> states = new ArrayList<>(requireNonNull(statesByNames.get(names)));
        if (names.contains(TEXT_SEARCH)) {
            String[] mentioned = Stream.concat(words.stream(), states.stream())
                    .map(word -> word.replaceFirst("^.*[.=]", ""))
                    .toArray(String[]::new);
            states.addAll(session.texts(DICTIONARIES, mentioned, mentioned));
        }
        return states;
    }

    /** Returns statements that give an older session's transaction the settings of a newer session. */
    public static String toMatch(Session older, Session newer) throws SQLException {
        String[] names = READERS.keySet().toArray(String[]::new);
        String sql =
                "SELECT pg_catalog.format('SET LOCAL %I = %L; ', name, setting) FROM pg_catalog.pg_settings WHERE name = ANY (?::text[])";
        List<String> statements = new ArrayList<>(newer.texts(sql, (Object) names));
        statements.removeAll(older.texts(sql, (Object) names));
        return String.join("", statements);
    }
}
