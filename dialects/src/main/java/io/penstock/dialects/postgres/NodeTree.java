package io.penstock.dialects.postgres;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

    private static final Pattern RESULT_TYPE = Pattern.compile(":resulttype\\s+(\\d+)");
    // Text has a header of four bytes.
    private static final Pattern TEXT_CONSTANT =
            Pattern.compile(":constvalue\\s+\\d+\\s+\\[(?:\\s+-?\\d+){4}([-\\s\\d]*)]");

    /** Returns attribute numbers: 0 is the whole row, and system columns are negative. */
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

    /** Returns the type of the outermost node. */
    public String type() {
        return text.substring(1).split("[\\s}]", 2)[0];
    }

    /** Returns the result type of the outermost node, whose own field follows its arguments. */
    public long resultType() {
        return RESULT_TYPE
                .matcher(text)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .reduce(0, (earlier, later) -> later);
    }

    /** Returns the nodes of the type, at any depth. */
    public List<NodeTree> nodes(String type) {
        return Pattern.compile("(?<!\\\\)\\{" + type + "\\s")
                .matcher(text)
                .results()
                .map(found -> nodeAt(found.start()))
                .toList();
    }

    public List<NodeTree> children() {
        List<NodeTree> children = new ArrayList<>();
        int at = 1;
        while (at < text.length()) {
            if (text.charAt(at) == '{') {
                children.add(nodeAt(at));
                at += children.get(children.size() - 1).text().length();
            } else {
                at += text.charAt(at) == '\\' ? 2 : 1;
            }
        }
        return children;
    }

    /** Returns its constants, each read as if it were text, a byte to a character. */
    public List<String> textConstants() {
        return TEXT_CONSTANT
                .matcher(text)
                .results()
                .map(found -> Arrays.stream(found.group(1).split("\\s+"))
                        .filter(number -> !number.isEmpty())
                        .map(number -> Character.toString(Integer.parseInt(number) & 0xFF))
                        .collect(Collectors.joining()))
                .toList();
    }

    private NodeTree nodeAt(int start) {
        int depth = 0;
        int at = start;
        do {
            char next = text.charAt(at);
            depth += next == '{' ? 1 : next == '}' ? -1 : 0;
            at += next == '\\' ? 2 : 1;
        } while (depth > 0);
        return new NodeTree(text.substring(start, at));
    }
}
