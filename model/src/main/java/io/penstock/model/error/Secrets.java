package io.penstock.model.error;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes passwords out of text that repeats what a user wrote, since a URL can be put in any place by mistake. */
public final class Secrets {
    private static final String MASK = "****";

    // A path has lost one of the slashes. A password can hold anything, but what looks like a port ends at a space.
    private static final Pattern IN_LOGIN =
            Pattern.compile("(?<=\\w)((?::/++|//)[^\\s:/?\\[]{0,256}:)(?:(?!\\d{1,5}\\b).{0,2048}|\\S{0,2048})@");

    private static final String NAME = "\\w{0,32}(?:password|passwd|pwd|secret|token)\\w{0,32}=";
    private static final Pattern IN_PARAMETER = Pattern.compile("(?i)([?&;]" + NAME + ")[^&\\s]+");

    // An argument has clear ends, so it needs no scheme to be read as a login, and it may be a list of settings.
    private static final Pattern LOGIN_ARGUMENT =
            Pattern.compile("(?s)(?>(?:--?[\\w-]+=)?(?:[\\w:+.-]*?:/+|\\w+//)?)[^:/?]*(:.+@)");
    private static final Pattern SETTING_IN_ARGUMENT = Pattern.compile("(?i)\\b(" + NAME + ")(?:'[^']*'|[^&\\s]+)");

    private Secrets() {}

    /** Masks the password of each URL in the text. */
    public static String mask(String text) {
        String withoutLogins = IN_LOGIN.matcher(text).replaceAll("$1" + MASK + "@");
        return IN_PARAMETER.matcher(withoutLogins).replaceAll("$1" + MASK);
    }

    /** Gives a function that masks the passwords in a command's arguments, and leaves all other text alone. */
    public static UnaryOperator<String> maskFor(List<String> arguments) {
        Map<String, String> masks = new LinkedHashMap<>();
        for (String argument : arguments) {
            Matcher login = LOGIN_ARGUMENT.matcher(argument);
            if (login.lookingAt()) {
                masks.put(login.group(1), ":" + MASK + "@");
                masks.put(login.group(1).replaceAll("/+", "/"), ":" + MASK + "@");
            }
            SETTING_IN_ARGUMENT
                    .matcher(argument)
                    .results()
                    .forEach(setting -> masks.put(setting.group(), setting.group(1) + MASK));
        }
        return text -> {
            String masked = text;
            for (Map.Entry<String, String> mask : masks.entrySet()) {
                // As the name of a table, it may have been put in lower case.
                masked = Pattern.compile(mask.getKey(), Pattern.LITERAL | Pattern.CASE_INSENSITIVE)
                        .matcher(masked)
                        .replaceAll(mask.getValue());
            }
            return masked;
        };
    }
}
