package io.penstock.job.pipeline;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import java.io.InputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.comments.CommentLine;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** A key of a YAML file and its value, which knows its line. Scalars stay text, so a table called {@code no} is a table. */
public final class Entry {
    private static final Set<String> NULLS = Set.of("", "~", "null");

    private final String file;
    private final String key;
    private final int line;
    private final Node value;

    private Entry(String file, String key, int line, Node value) {
        this.file = file;
        this.key = key;
        this.line = line;
        this.value = value;
    }

    public static Entry parse(String file, InputStream bytes) {
        try {
            Node root = new Compose(LoadSettings.builder()
                            .setSchema(new FailsafeSchema())
                            .setParseComments(true)
                            .setMaxAliasesForCollections(3 * PipelineFile.MAX_SCOPES)
                            .build())
                    .composeInputStream(bytes)
                    .orElseThrow(() -> problem(file, "the file is empty."));
            return new Entry(file, "the file", 1, root);
        } catch (MarkedYamlEngineException e) {
            // The exception's own text is left out, since it quotes the line, which may hold a password.
            throw problem(
                    file + ", line " + lineOf(e.getProblemMark()),
                    "%s. Use plain spaces, not tabs or non-breaking ones, here and on the line above, and quote a value that starts with a symbol or holds ': '."
                            .formatted(e.getProblem()));
        } catch (YamlEngineException e) {
            throw problem(
                    file, "it is not YAML text in UTF-8 or UTF-16, or is over 3 MB (%s).".formatted(e.getMessage()));
        }
    }

    public String key() {
        return key;
    }

    public boolean isEmpty() {
        return value instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(scalar.getValue());
    }

    public boolean isMap() {
        return value instanceof MappingNode;
    }

    /** Returns the items of a list, or else the value itself. Each has this entry's key. */
    public List<Entry> items() {
        return value instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new Entry(file, key, lineOf(item.getStartMark()), item))
                        .toList()
                : List.of(this);
    }

    public boolean flag() {
        if (isEmpty() || !text().matches("(?i)true|false")) {
            throw error("%s must be true or false.".formatted(key));
        }
        return Boolean.parseBoolean(text());
    }

    public boolean isText() {
        return value instanceof ScalarNode && !isEmpty();
    }

    public String text() {
        if (!(value instanceof ScalarNode scalar) || isEmpty()) {
            throw error("%s needs a single value.".formatted(key));
        }
        requireStraightQuotes(scalar, line);
        // YAML would quietly drop a leading "!word", as it would "&word".
        if (!scalar.getTag().getValue().startsWith("tag:yaml.org")) {
            throw error("the value of %s starts with '!'. Put it in quotes.".formatted(key));
        }
        if (scalar.isPlain() && commentsOn(scalar).anyMatch(comment -> comment.matches("(>>?|-) ?['(].*"))) {
            throw error(
                    "YAML takes the operator that starts with # for a comment. Put the value of %s in double quotes."
                            .formatted(key));
        }
        return scalar.getValue();
    }

    public List<String> texts() {
        if (!(value instanceof SequenceNode list) || list.getValue().isEmpty()) {
            throw error("%s needs a list of one or more names, as in [a, b].".formatted(key));
        }
        return list.getValue().stream()
                .map(item -> new Entry(file, key, line, item).text())
                .toList();
    }

    public Map<String, Entry> entries() {
        if (!(value instanceof MappingNode map)) {
            throw error("%s needs keys under it, each as `key: value`.".formatted(key));
        }
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (NodeTuple tuple : map.getValue()) {
            int keyLine = lineOf(tuple.getKeyNode().getStartMark());
            if (!(tuple.getKeyNode() instanceof ScalarNode name)) {
                throw problem(file + ", line " + keyLine, "a key must be plain text.");
            }
            requireStraightQuotes(name, keyLine);
            if (name.isPlain() && name.getValue().startsWith("\u00A0")) {
                throw problem(
                        file + ", line " + keyLine,
                        "it is indented with non-breaking spaces, as a web page makes them. Use plain ones.");
            }
            Entry entry = new Entry(file, name.getValue(), keyLine, tuple.getValueNode());
            Entry earlier = entries.put(entry.key, entry);
            if (earlier != null) {
                throw entry.error("%s is already on line %d. Keep one.".formatted(entry.key, earlier.line));
            }
        }
        return entries;
    }

    /** Returns the entries, if all of their keys are known. */
    public Map<String, Entry> entries(List<String> known) {
        Map<String, Entry> entries = entries();
        Findings mistakes = new Findings();
        for (Entry entry : entries.values()) {
            if (!known.contains(entry.key)) {
                mistakes.problem(entry.error(
                        "unknown key %s.%s".formatted(entry.key, Spelling.suggestOrList(entry.key, known))));
            }
        }
        mistakes.throwAllProblems();
        return entries;
    }

    public <T> T oneOf(T[] choices, Function<T, String> label) {
        return Arrays.stream(choices)
                .filter(choice -> label.apply(choice).equals(text()))
                .findFirst()
                .orElseThrow(() -> error("%s must be one of %s."
                        .formatted(key, Arrays.stream(choices).map(label).collect(joining(", ")))));
    }

    /** Returns another program's options, whose keys may be dotted or nested. */
    public Map<String, String> options() {
        Map<String, String> options = new LinkedHashMap<>();
        addOptions("", options);
        return options;
    }

    private void addOptions(String prefix, Map<String, String> options) {
        for (Entry entry : entries().values()) {
            // An alias can make a map hold itself.
            if (entry.isMap() && !entry.entries().isEmpty() && prefix.length() < 200 && options.size() < 1000) {
                entry.addOptions(prefix + entry.key() + ".", options);
            } else {
                options.put(prefix + entry.key(), entry.text());
            }
        }
    }

    public Entry required(String child) {
        Entry entry = entries().get(child);
        if (entry == null) {
            throw error("%s has no %s. Add it.".formatted(key, child));
        }
        return entry;
    }

    public PenstockException error(String message) {
        return problem(file + ", line " + line, message);
    }

    /** YAML would take typographic quotes for a part of the text. */
    private void requireStraightQuotes(ScalarNode scalar, int place) {
        if (scalar.isPlain() && scalar.getValue().matches("(?s)[“”„‘’].*[“”‘’]")) {
            throw problem(
                    file + ", line " + place,
                    "it has typographic quotes, as a word processor makes them. Use straight ones.");
        }
    }

    private static Stream<String> commentsOn(Node node) {
        return Stream.ofNullable(node.getInLineComments()).flatMap(List::stream).map(CommentLine::getValue);
    }

    private static PenstockException problem(String place, String message) {
        return new PenstockException(ErrorCode.BAD_PIPELINE_FILE, place + ": " + message);
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }

    /** Returns empty if the entry is missing, or has a mistake. */
    static <T> Optional<T> read(@Nullable Entry entry, Function<Entry, T> reader, Findings mistakes) {
        return entry == null ? Optional.empty() : mistakes.find(() -> reader.apply(entry));
    }
}
