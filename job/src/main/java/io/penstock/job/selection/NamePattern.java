package io.penstock.job.selection;

import io.penstock.model.table.TableName;
import io.penstock.sources.engine.admin.NameRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's name as the pipeline file has it, in which {@code *} outside quotes stands for any text within one part. */
final class NamePattern {
    /** No engine allows this character in a name, so it cannot be mistaken for a quoted star. */
    private static final String ANY = "\0";

    private static final Pattern PIECE =
            Pattern.compile("\"((?:[^\"]++|\"\")*+)\"|`((?:[^`]++|``)*+)`|([^\"`.]++)|\\.");

    private final NameRules naming;
    private final String typed;
    private final @Nullable String schema;
    private final String name;

    /** What does not read as a name in SQL is taken as it stands. */
    NamePattern(String typed, NameRules naming) {
        List<String> parts = partsOf(typed, naming.letterCase());
        this.naming = naming;
        this.typed = typed;
        this.schema = parts.size() == 2 ? parts.get(0) : null;
        this.name = parts.size() == 1 || parts.size() == 2 ? parts.get(parts.size() - 1) : typed;
    }

    static boolean isPattern(String typed) {
        return partsOf(typed, NameRules.LetterCase.EXACT).stream().anyMatch(part -> part.contains(ANY));
    }

    boolean isExact() {
        return !isPattern(typed);
    }

    /** For an exact name, returns only the table that SQL would find. */
    List<TableName> matchesAmong(List<TableName> tables) {
        Stream<TableName> matching = tables.stream()
                .filter(table -> matches(name, table.name())
                        && schemas().stream().anyMatch(wanted -> matches(wanted, schemaOf(table))));
        return isExact()
                ? matching.min(Comparator.comparingInt(table -> schemas().indexOf(schemaOf(table)))).stream()
                        .toList()
                : matching.toList();
    }

    /** Returns whether this pattern matches every table that the other one could, now or later. */
    boolean covers(NamePattern other) {
        return matches(name, other.name)
                && other.schemas().stream()
                        .allMatch(theirs -> schemas().stream().anyMatch(ours -> matches(ours, theirs)));
    }

    private List<String> schemas() {
        return schema == null ? naming.defaultSchemas() : List.of(schema);
    }

    private String schemaOf(TableName table) {
        return table.isInDefaultSchema() ? naming.defaultSchemas().get(0) : table.schema();
    }

    private boolean matches(String part, String text) {
        return naming.letterCase() == NameRules.LetterCase.IGNORED
                ? matchesExactly(part.toLowerCase(Locale.ROOT), text.toLowerCase(Locale.ROOT))
                : matchesExactly(part, text);
    }

    private static boolean matchesExactly(String part, String text) {
        if (!part.contains(ANY)) {
            return part.equals(text);
        }
        String[] pieces = part.split(ANY, -1);
        int at = text.startsWith(pieces[0]) ? pieces[0].length() : -1;
        for (int index = 1; at >= 0 && index < pieces.length - 1; index++) {
            int found = text.indexOf(pieces[index], at);
            at = found < 0 ? -1 : found + pieces[index].length();
        }
        return at >= 0 && text.substring(at).endsWith(pieces[pieces.length - 1]);
    }

    /** Returns empty if a quote is never closed. */
    private static List<String> partsOf(String typed, NameRules.LetterCase letterCase) {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        Matcher piece = PIECE.matcher(typed);
        for (int at = 0; at < typed.length(); at = piece.end()) {
            if (!piece.region(at, typed.length()).lookingAt()) {
                return List.of();
            } else if (piece.group(1) != null) {
                part.append(piece.group(1).replace("\"\"", "\""));
            } else if (piece.group(2) != null) {
                part.append(piece.group(2).replace("``", "`"));
            } else if (piece.group(3) != null) {
                part.append(fold(piece.group(3).strip(), letterCase).replace("*", ANY));
            } else {
                parts.add(part.toString());
                part.setLength(0);
            }
        }
        parts.add(part.toString());
        return parts;
    }

    /** SQL folds only the letters of ASCII. */
    private static String fold(String text, NameRules.LetterCase letterCase) {
        return letterCase == NameRules.LetterCase.FOLDED
                ? Pattern.compile("[A-Z]+")
                        .matcher(text)
                        .replaceAll(run -> run.group().toLowerCase(Locale.ROOT))
                : text;
    }
}
