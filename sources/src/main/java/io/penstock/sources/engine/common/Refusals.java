package io.penstock.sources.engine.common;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.util.List;

/** What every engine says of a table, a filter or a position that it cannot take. */
public final class Refusals {
    public static final String NO_KEY =
            "it has no primary key and no NOT NULL unique key. Add a primary key, name the columns that identify a row with `key: [...]`, or copy it once with `copy-only: true`.";
    public static final String INEXACT_TYPES =
            "a link needs two integers or decimals, two texts, or two values of one exact type, such as UUIDs, bytes or dates. Join other columns.";
    public static final String UNCLOSED = "a quote or a comment is never closed";
    public static final String SEMICOLON = "it holds a semicolon, but must be one expression";
    public static final String UNBALANCED = "its brackets do not balance";
    public static final String TYPOGRAPHIC_QUOTES = "‘’“”";

    private static final int MAX_FILTER_CHARS = 100_000;
    private static final int MAX_FILTER_DEPTH = 1000;

    private Refusals() {}

    public static PenstockException unknownTable(String name, Endpoint source, List<String> known) {
        return new PenstockException(
                ErrorCode.UNKNOWN_TABLE,
                "Cannot find the table %s on the source %s.%s Name it as SQL would, with its schema if that is not the default one."
                        .formatted(name, source, Spelling.suggest(name, known)));
    }

    public static PenstockException unreadablePosition(String text, String engine) {
        return new PenstockException(
                ErrorCode.UNREADABLE_STATE,
                "Cannot read the stored position '%s' as a %s one. Use the source and the release that wrote it."
                        .formatted(text, engine));
    }

    public static PenstockException listedTwice(TableName first, TableName second) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot follow both %s and %s: they hold the same rows. List only one.".formatted(first, second));
    }

    public static PenstockException unsupportedTable(TableName table, String evidenceAndRemedy) {
        return new PenstockException(
                ErrorCode.UNSUPPORTED_TABLE, "Cannot follow %s: %s".formatted(table, evidenceAndRemedy));
    }

    public static PenstockException unusableKey(TableName table, String evidenceAndRemedy) {
        return new PenstockException(
                ErrorCode.NO_USABLE_KEY, "Cannot follow %s: %s".formatted(table, evidenceAndRemedy));
    }

    /** The caller that knows the tables puts their names before this message. */
    public static PenstockException incomparable(Column one, Column other, String evidenceAndRemedy) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot join %s (%s) to %s (%s): %s"
                        .formatted(one.name(), one.type(), other.name(), other.type(), evidenceAndRemedy));
    }

    /** The source gives NULL for weights that would not fit into a packet. */
    public static PenstockException tooLongToCompare(Column column) {
        return new PenstockException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot follow a link by the column %s: one of its values is too long for the source to compare. Raise max_allowed_packet there, and run again."
                        .formatted(column.name()));
    }

    public static void requireShortFilter(TableName table, String filter) {
        if (filter.length() > MAX_FILTER_CHARS) {
            throw invalidFilter(table, "it is longer than %d characters".formatted(MAX_FILTER_CHARS));
        }
        int open = 0;
        for (int at = 0; at < filter.length(); at++) {
            open = Math.max(0, open + (filter.charAt(at) == '(' ? 1 : filter.charAt(at) == ')' ? -1 : 0));
            if (open > MAX_FILTER_DEPTH) {
                throw invalidFilter(table, "it has more than %d brackets open at once".formatted(MAX_FILTER_DEPTH));
            }
        }
    }

    public static String typographicQuote(char quote) {
        return "it has the typographic quote %s where SQL needs a straight one".formatted(quote);
    }

    public static PenstockException invalidFilter(TableName table, String evidence) {
        return new PenstockException(
                ErrorCode.INVALID_FILTER,
                "Cannot use the filter of %s: %s. Write it as it would stand after WHERE.".formatted(table, evidence));
    }

    public static PenstockException nondeterministicFilter(TableName table, String evidence) {
        return new PenstockException(
                ErrorCode.NONDETERMINISTIC_FILTER,
                "Cannot use the filter of %s: %s, so a row could move without changing. Use only the row's own columns and constants."
                        .formatted(table, evidence));
    }

    public static PenstockException subquery(TableName table) {
        return nondeterministicFilter(table, "it has a subquery")
                .withRemedy("To take the rows that join another table's, link the two with `follows`.");
    }

    public static PenstockException filterFailed(TableName table, String rows, String error) {
        return new PenstockException(
                ErrorCode.FILTER_FAILED,
                "Cannot tell whether %s of %s matches, because the filter fails at the source: %s. Correct the row there, and run again."
                        .formatted(rows, table, error));
    }
}
