package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.codec.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A PARTITION BY clause, taken apart so that a table's partitions can be changed without writing all of its rows anew. No statement here
 * can lose a row, as DROP PARTITION would, or REORGANIZE PARTITION with lists.
 *
 * @param method what stands before the list, in a spelling that MySQL and MariaDB share
 * @param parts empty if the clause gives only their number
 */
record Partitions(String sql, String method, List<Part> parts) {

    /** @param bound its values, spelled as the method is */
    record Part(String name, String sql, String spelling, String bound) {}

    static Partitions of(String sql) {
        CodeText text = new CodeText(sql, "");
        Tokens tokens = text.tokens();
        int open = 0;
        while (open < tokens.size()
                && !(tokens.at(open).is("(") && tokens.at(open + 1).is("PARTITION"))) {
            open++;
        }
        List<Part> parts = new ArrayList<>();
        int at = open + 1;
        for (Tokens part : open < tokens.size() ? tokens.from(open).bracketed().split(",") : List.<Tokens>of()) {
            parts.add(new Part(
                    part.at(1).text(),
                    text.between(at, at + part.size()),
                    spelling(part),
                    part.find("MAXVALUE") < part.size() ? "MAXVALUE" : spelling(part.bracketed())));
            at += part.size() + 1;
        }
        return new Partitions(sql, spelling(tokens.slice(0, open)), parts);
    }

    /** Returns the clause of ALTER TABLE that turns these into the wanted ones; empty if they are. */
    Optional<String> changeTo(Partitions wanted) {
        if (!method.equals(wanted.method)) {
            return Optional.of(wanted.sql);
        }
        int same = 0;
        while (same < Math.min(parts.size(), wanted.parts.size())
                && parts.get(same).spelling().equals(wanted.parts.get(same).spelling())) {
            same++;
        }
        List<Part> old = parts.subList(same, parts.size());
        List<Part> fresh = wanted.parts.subList(same, wanted.parts.size());

        if (old.isEmpty()) {
            return fresh.isEmpty() ? Optional.empty() : Optional.of("ADD PARTITION " + list(fresh));
        } else if (isOfRanges()
                && !fresh.isEmpty()
                && last(old).bound().equals(last(fresh).bound())) {
            return Optional.of("REORGANIZE PARTITION %s INTO %s"
                    .formatted(
                            old.stream()
                                    .map(part -> MysqlSql.quote(part.name()))
                                    .collect(joining(", ")),
                            list(fresh)));
        }
        return Optional.of(wanted.sql);
    }

    /** Returns a text that stands for how rows are shared out, whatever the number and the bounds of the partitions. */
    String scheme() {
        return Digest.hex(List.of(method.replaceAll(" (SUB)?PARTITIONS \\d+", "")));
    }

    /** Returns whether there are values for which it has no partition. */
    boolean canRefuse() {
        return method.startsWith("PARTITION BY LIST")
                || (isOfRanges() && !last(parts).bound().equals("MAXVALUE"));
    }

    /**
     * Returns the clause that adds those of the wanted partitions that these lack, for one scheme. The log may still hold rows of a partition that the
     * source has dropped since.
     */
    Optional<String> roomFor(Partitions wanted) {
        List<String> held = parts.stream().map(Part::bound).toList();
        List<String> bounds = wanted.parts.stream().map(Part::bound).toList();
        List<Part> fresh = wanted.parts.stream()
                .skip(isOfRanges() ? bounds.indexOf(last(parts).bound()) + 1 : 0)
                .filter(part -> !held.contains(part.bound()))
                .toList();
        return fresh.isEmpty() ? Optional.empty() : Optional.of("ADD PARTITION " + list(fresh));
    }

    private boolean isOfRanges() {
        return method.startsWith("PARTITION BY RANGE");
    }

    private static Part last(List<Part> parts) {
        return parts.get(parts.size() - 1);
    }

    private static String list(List<Part> parts) {
        return parts.stream().map(Part::sql).collect(joining(", ", "(", ")"));
    }

    private static String spelling(Tokens tokens) {
        return tokens.all().stream()
                .map(token -> token.isName() ? token.text().toUpperCase(Locale.ROOT) : new Tokens(List.of(token)).sql())
                .collect(joining(" "));
    }
}
