package io.penstock.cli.common;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.Shell;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Completes the commands that messages advise, so that they work as printed. The code that finds a problem does not know how
 * Penstock was started, so it writes one of these between backticks:
 *
 * <ul>
 *   <li>{@code penstock run FILE --recopy orders}, where FILE stands for the pipeline file and its state directory;
 *   <li>{@code penstock backup verify BACKUP}, where BACKUP stands for the backup and the files of its keys;
 *   <li>{@code penstock ... --replace}, which is the present command with more options.
 * </ul>
 *
 * <p>What is not known, such as the pipeline file during a restore, stays as it is written.
 */
public final class Remedies implements UnaryOperator<String> {
    private static final Pattern COMMAND = Pattern.compile("`penstock ([^`\\n]+)`");
    private static final Pattern PLACE = Pattern.compile("^((?:backup )?[a-z]+) (FILE|BACKUP)(?= |$)");
    private static final String SAME = "...";
    /** These report the problems that a run would meet, so their remedies are for a run. */
    private static final Set<String> REPORTS = Set.of("check", "status");

    private static final Set<String> START_OPTIONS = Set.of("--replace", "--force", "--turn-back");
    /** A command refuses any of these twice. */
    private static final Set<String> FLAGS = Set.of("--replace", "--force", "--turn-back", "--repair", "--stack-trace");

    /** The launcher says by which name it was called. */
    private final String program = Shell.word(System.getProperty("penstock.command", "penstock"));

    private final Map<String, String> places = new ConcurrentHashMap<>();
    private volatile List<String> typed = List.of();

    /** Returns those of the command line that this command is part of. */
    public static Remedies of(CommandSpec command) {
        return ((Owner) command.root().userObject()).remedies();
    }

    public static PrintWriter verbatimOutOf(CommandSpec command) {
        return ((Owner) command.root().userObject()).verbatimOut();
    }

    /** The root command. */
    public interface Owner {
        Remedies remedies();

        /** Returns a way to standard output that completes nothing, for the values of rows. */
        PrintWriter verbatimOut();
    }

    public void commandIs(List<String> arguments) {
        typed = List.copyOf(arguments);
    }

    /** The words are quoted for a shell already. */
    public void fileIs(String words) {
        places.put("FILE", words);
    }

    /** The words are quoted for a shell already. */
    public void backupIs(String words) {
        places.put("BACKUP", words);
    }

    @Override
    public String apply(String text) {
        return COMMAND.matcher(text)
                .replaceAll(
                        command -> Matcher.quoteReplacement("`" + program + " " + complete(command.group(1)) + "`"));
    }

    private String complete(String words) {
        if (!words.startsWith(SAME) || typed.isEmpty()) {
            return fill(words);
        }
        boolean reports = REPORTS.contains(typed.get(0));
        List<String> kept = typed.stream()
                .filter(word -> !reports || START_OPTIONS.contains(word))
                .toList();
        return Stream.of(
                        reports ? Stream.of(fill("run FILE")) : Stream.<String>empty(),
                        kept.stream().map(Shell::word),
                        Stream.of(words.substring(SAME.length()).strip().split(" "))
                                .filter(word -> !word.isEmpty() && !(FLAGS.contains(word) && kept.contains(word))))
                .flatMap(part -> part)
                .collect(joining(" "));
    }

    private String fill(String words) {
        return PLACE.matcher(words)
                .replaceFirst(place -> Matcher.quoteReplacement(
                        place.group(1) + " " + places.getOrDefault(place.group(2), place.group(2))));
    }
}
