package io.penstock.model.error;

/** Words the commands that messages tell people to run. */
public final class Shell {
    private Shell() {}

    /** Returns the text as one word of a shell's command. */
    public static String word(Object value) {
        String text = value.toString();
        return text.matches("[\\w@%+=:,./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
