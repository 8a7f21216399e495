package io.penstock.sources.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.alter.SessionSettings;
import io.penstock.sources.mysql.shared.alter.SessionSettings.Repertoire;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Reads a query event's text as the session that sent it did: in its character set, and by its sql_mode. */
final class StatementTexts {
    private final Session session;
    private final Charsets charsets;
    private final Map<Integer, String> charsetByCollation = new HashMap<>();

    StatementTexts(Session session, Charsets charsets) {
        this.session = session;
        this.charsets = charsets;
    }

    LoggedStatement read(QueryEvent query) {
        byte[] text = query.text();
        boolean ascii = IntStream.range(0, text.length).allMatch(index -> text[index] >= 0);
        // Binary strings in the text need not convert; names then come out wrong only if they are not ASCII either.
        byte[] utf8 = ascii
                ? text
                : Objects.requireNonNullElse(
                        charsets.of(charsetOf(query.collation())).toUtf8(text), text);
        Tokens tokens = Tokens.of(new String(utf8, UTF_8), query.ansiQuotes(), query.backslashEscapes());
        return new LoggedStatement(
                tokens, query.database(), tokens.at(0).is("ALTER") ? settingsOf(query) : SessionSettings.UNKNOWN);
    }

    private SessionSettings settingsOf(QueryEvent query) {
        Repertoire strings = query.collation() == 0 || query.mayTakeEmptyStringsForNull()
                ? Repertoire.NONE
                : Repertoire.of(charsetOf(query.collation())).and(Repertoire.of(charsetOf(query.stringCollation())));
        String zone = query.timeZone().equalsIgnoreCase("UTC") ? "+00:00" : query.timeZone();
        return new SessionSettings(
                query.isStrict(),
                query.explicitTimestamps(),
                strings,
                zone.matches("[-+](0\\d|1[0-4]):[0-5]\\d") ? ZoneOffset.of(zone) : null);
    }

    /** The collations that MariaDB does not list there are all Unicode's. */
    private String charsetOf(int collation) {
        return charsetByCollation.computeIfAbsent(
                collation,
                unknown -> session.call(
                        "look up a character set",
                        () -> session.queryFirst(
                                        "SELECT character_set_name FROM information_schema.collations WHERE id = ?",
                                        row -> row.getString(1),
                                        collation)
                                .orElse("utf8mb4")));
    }
}
