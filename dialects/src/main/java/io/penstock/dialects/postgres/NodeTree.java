package io.penstock.dialects.postgres;

import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The server's printed form of an analysed expression, as the catalog stores it. Constants in it are byte dumps. */
public record NodeTree(String text) {
    private static final Pattern COLUMN = Pattern.compile(":varattno\\s+(-?\\d+)");
    private static final Pattern FUNCTION = Pattern.compile(":(?:op)?funcid\\s+(\\d+)");
    private static final Pattern OPERATOR = Pattern.compile(":opnos?\\s+(?:\\(o([\\s\\d]+)\\)|(\\d+))");

    /** Attribute numbers: 0 is the whole row, and system columns are negative. */
    public Set<Integer> columnNumbers() {
        return COLUMN.matcher(text)
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public long[] functionOids() {
        return FUNCTION.matcher(text)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .toArray();
    }

    public long[] operatorOids() {
        return OPERATOR.matcher(text)
                .results()
                .flatMap(found -> Arrays.stream(Objects.requireNonNullElse(found.group(1), found.group(2))
                        .strip()
                        .split("\\s+")))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    public boolean hasNode(String type) {
        return Pattern.compile("(?<!\\\\)\\{" + type + "\\s").matcher(text).find();
    }
}
