package io.penstock.dialects.mysql.structure;

import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.Tokens;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a table's CREATE statement has after its columns and indexes.
 *
 * @param options each as SQL, by its name in upper case
 * @param partitioning empty for a plain table
 */
public record TableTail(Map<String, String> options, String partitioning) {
    /** The options that mean the same on any server, each with the words that take it back. */
    public static final Map<String, String> RESETS = resets();

    /** Takes the statement as the server prints it. */
    public static TableTail of(String create) {
        CodeText text = new CodeText(create, "");
        Tokens tokens = text.tokens();
        int at = tokens.find("(") + tokens.bracketed().size() + 2;
        Map<String, String> options = new LinkedHashMap<>();
        for (; at < tokens.size() && !tokens.at(at).is("PARTITION"); at++) {
            boolean hasEquals = tokens.at(at + 1).is("=");
            if (hasEquals || tokens.at(at).is("TABLESPACE")) {
                int end = at + (hasEquals ? 3 : 2);
                String name = tokens.at(at).text().toUpperCase(Locale.ROOT);
                options.put(name.equals("DIRECTORY") ? "DATA DIRECTORY" : name, text.between(at, end));
                at = end - 1;
            }
        }
        return new TableTail(options, text.between(at, tokens.size()));
    }

    private static Map<String, String> resets() {
        Map<String, String> resets = new LinkedHashMap<>();
        // A created table is DYNAMIC, whatever the server's default.
        resets.put("ROW_FORMAT", "ROW_FORMAT=DYNAMIC");
        resets.put("COMPRESSION", "COMPRESSION=''");
        Stream.of("KEY_BLOCK_SIZE", "MIN_ROWS", "MAX_ROWS", "AVG_ROW_LENGTH", "CHECKSUM", "DELAY_KEY_WRITE")
                .forEach(name -> resets.put(name, name + "=0"));
        Stream.of(
                        "STATS_PERSISTENT",
                        "STATS_AUTO_RECALC",
                        "STATS_SAMPLE_PAGES",
                        "PACK_KEYS",
                        "PAGE_COMPRESSED",
                        "PAGE_COMPRESSION_LEVEL")
                .forEach(name -> resets.put(name, name + "=DEFAULT"));
        return Map.copyOf(resets);
    }
}
