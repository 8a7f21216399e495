package io.penstock.model.scope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Ownership;
import io.penstock.model.table.Renaming;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@link TableRecord} as the words that are stored. A word that is not known is passed over. */
final class RecordText {
    private static final int DIGESTS = 3;
    private static final String COPY = "@copy=";
    private static final String ORIGINS = "@origins-v1:";
    private static final String OWNERSHIP = "@ownership-v1:";
    private static final String RENAMED = "@renamed-v1:";
    private static final String AWAITED = "@stale=";
    private static final String COPYING = "@copying-v1=";
    private static final String LEAVING = AWAITED + "it+is+no+longer+among+the+pipeline%27s+tables";
    private static final Pattern FIELD = Pattern.compile("(!?)([^:]*):(\\w+)(\\??)");

    private RecordText() {}

    static TableRecord parse(List<String> words) {
        if (words.size() < DIGESTS) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the stored list of tables. " + PenstockException.START_OVER);
        }
        List<TableRecord.Field> fields = new ArrayList<>();
        long copy = 0;
        Origins origins = Origins.UNKNOWN;
        ColumnHistory history = ColumnHistory.NONE;
        Ownership ownership = null;
        Renaming renamed = null;
        TableState state = TableState.CURRENT;
        String reason = "";
        for (String word : words.subList(DIGESTS, words.size())) {
            Matcher field = FIELD.matcher(word);
            if (word.startsWith(COPY)) {
                copy = Long.parseLong(word.substring(COPY.length()));
            } else if (word.startsWith(ORIGINS)) {
                NamesWord names = NamesWord.parse(word);
                origins = new Origins(names.table(), names.columns());
            } else if (word.startsWith(HistoryWord.PREFIX)) {
                history = HistoryWord.parse(word);
            } else if (word.startsWith(OWNERSHIP)) {
                ownership = Ownership.parse(word.substring(OWNERSHIP.length()));
            } else if (word.startsWith(RENAMED)) {
                NamesWord names = NamesWord.parse(word);
                renamed = new Renaming(names.table(), names.columns());
            } else if (word.equals(LEAVING)) {
                state = TableState.LEAVING;
            } else if (word.startsWith(AWAITED) || word.startsWith(COPYING)) {
                state = word.startsWith(AWAITED) ? TableState.AWAITED : TableState.COPYING;
                reason = URLDecoder.decode(word.substring(word.indexOf('=') + 1), UTF_8);
            } else if (field.matches()) {
                fields.add(new TableRecord.Field(
                        URLDecoder.decode(field.group(2), UTF_8),
                        field.group(3),
                        !field.group(4).isEmpty(),
                        field.group(1).isEmpty()));
            }
        }
        return new TableRecord(
                words.get(0),
                words.get(1),
                words.get(2),
                fields,
                copy,
                origins,
                history,
                ownership,
                renamed,
                OtherNames.parse(words),
                MaskRecord.parse(words),
                state,
                reason);
    }

    static String of(TableRecord table) {
        Ownership ownership = table.ownership();
        Renaming renamed = table.renamed();

        StringJoiner text =
                new StringJoiner(" ").add(table.schema()).add(table.filter()).add(table.delivered());
        table.fields()
                .forEach(field -> text.add((field.delivered() ? "" : "!") + URLEncoder.encode(field.name(), UTF_8) + ":"
                        + field.type() + (field.nullable() ? "?" : "")));
        if (table.copy() != 0) {
            text.add(COPY + table.copy());
        }
        if (!table.origins().equals(Origins.UNKNOWN)) {
            text.add(new NamesWord(table.origins().table(), table.origins().columns()).text(ORIGINS));
        }
        if (!table.history().equals(ColumnHistory.NONE)) {
            text.add(HistoryWord.text(table.history()));
        }
        if (ownership != null) {
            text.add(OWNERSHIP + ownership.text());
        }
        if (renamed != null) {
            text.add(new NamesWord(renamed.table(), renamed.columns()).text(RENAMED));
        }
        table.otherNames().words().forEach(text::add);
        Stream.ofNullable(table.masks())
                .flatMap(masks -> masks.words().stream())
                .forEach(text::add);
        return switch (table.state()) {
            case CURRENT -> text.toString();
            case COPYING ->
                text.add(COPYING + URLEncoder.encode(table.reason(), UTF_8)).toString();
            case AWAITED ->
                text.add(AWAITED + URLEncoder.encode(table.reason(), UTF_8)).toString();
            case LEAVING -> text.add(LEAVING).toString();
        };
    }
}
