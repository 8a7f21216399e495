package io.penstock.model.mask;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A path into a JSON document, such as {@code $.contacts[*].email}. */
public record JsonPath(String text, List<Step> steps) implements Serializable {
    private static final Pattern STEP = Pattern.compile(
            "\\.(?:(?<anyMember>\\*)|(?<bare>[^\\s.\\[\\]\"'*]++)|\"(?<quoted>[^\"]*+)\")|\\[(?:\\*|(?<index>\\d{1,9}))]");

    /**
     * A step into a member of an object, or an element of an array.
     *
     * @param name the member's name, or the element's index; null for any
     */
    public record Step(boolean isElement, @Nullable String name) implements Serializable {
        public boolean leadsTo(String child) {
            return name == null || name.equals(child);
        }
    }

    public JsonPath {
        steps = List.copyOf(steps);
    }

    /** Returns empty if the text is no path. */
    public static Optional<JsonPath> parse(String text) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        for (int at = 1; at < text.length(); at = step.end()) {
            if (!step.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            } else if (step.group().startsWith("[")) {
                String index = step.group("index");
                steps.add(new Step(
                        true, index == null ? null : Integer.valueOf(index).toString()));
            } else {
                steps.add(new Step(false, step.group("bare") != null ? step.group("bare") : step.group("quoted")));
            }
        }
        return text.startsWith("$") ? Optional.of(new JsonPath(text, steps)) : Optional.empty();
    }

    @Override
    public String toString() {
        return text;
    }
}
