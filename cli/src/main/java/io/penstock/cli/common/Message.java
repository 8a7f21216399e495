package io.penstock.cli.common;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One thing that a running command says.
 *
 * @param fields what a log collector gets beside the text
 */
public record Message(Level level, String text, Map<String, Object> fields) {
    public enum Level {
        INFO,
        WARNING,
        ERROR
    }

    public static Message info(String text) {
        return new Message(Level.INFO, text, Map.of());
    }

    public static Message warning(String text) {
        return new Message(Level.WARNING, text, Map.of());
    }

    public Message with(String field, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(field, value);
        return new Message(level, text, more);
    }
}
