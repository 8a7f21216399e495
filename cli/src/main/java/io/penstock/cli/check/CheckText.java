package io.penstock.cli.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.cli.check.CheckCommand.Dangling;
import io.penstock.cli.check.CheckCommand.Problem;
import io.penstock.cli.check.CheckCommand.Report;
import io.penstock.cli.check.CheckCommand.Table;
import io.penstock.cli.check.CheckCommand.TableLink;
import io.penstock.model.error.Counts;
import io.penstock.model.error.PenstockException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints the report of {@code check} for people: the tables, the plan, the problems, and last a summary. */
final class CheckText {
    /** With more tables than these, those that are chosen in the same way share a line. */
    private static final int MAX_TABLES_IN_FULL = 20;

    private static final int MAX_NAMES = 12;
    private static final Pattern ENTRY = Pattern.compile("(?s)(.*)" + Pattern.quote(Review.MISFIT) + "`(.*)`");
    private static final Pattern WARNING = Pattern.compile("(\\S+: )?Warning: .*", Pattern.DOTALL);

    private final Report report;
    private final boolean all;
    private final PrintWriter out;
    private boolean shortened;

    /** With {@code all}, nothing is grouped or left out. */
    CheckText(Report report, boolean all, PrintWriter out) {
        this.report = report;
        this.all = all;
        this.out = out;
    }

    void print() {
        if (all
                || report.tables().size() <= MAX_TABLES_IN_FULL
                || report.tables().stream().anyMatch(table -> table.rows() != null)) {
            report.tables().forEach(this::printInFull);
        } else {
            printInBrief();
        }
        printDangling();
        printPlan();
        printEntries();
        printProblemsAndSummary();
    }

    private void printInFull(Table table) {
        out.println("  %s: %s, %s%s"
                .formatted(
                        nameOf(table),
                        table.copyOnly()
                                ? "copied once and not kept current"
                                : "key (" + String.join(", ", table.key()) + ")",
                        Counts.of(table.columns().size(), "column"),
                        rowsOf(List.of(table))));
        choiceOf(table).forEach(line -> out.println("    " + line));
    }

    private void printInBrief() {
        shortened = true;
        groupBy(
                        report.tables(),
                        table -> Stream.concat(
                                        Stream.of("copied once and not kept current")
                                                .filter(any -> table.copyOnly()),
                                        choiceOf(table).stream())
                                .collect(joining("; ")))
                .forEach((choice, tables) -> out.println("  %s: %s%s"
                        .formatted(
                                list(tables.stream().map(CheckText::nameOf).toList()),
                                choice.isEmpty() ? "whole" : choice,
                                rowsOf(tables))));
    }

    private static List<String> choiceOf(Table table) {
        List<String> lines = new ArrayList<>();
        if (table.where() != null) {
            lines.add("where %s (evaluated by %s)"
                    .formatted(inOneLine(table.where()), "penstock".equals(table.judge()) ? "Penstock" : "the source"));
        }
        if (table.also() != null) {
            lines.add("also " + inOneLine(table.also()));
        }
        if (!table.masks().isEmpty()) {
            lines.add(table.masks().entrySet().stream()
                    .map(mask -> "%s (%s)".formatted(mask.getKey(), inOneLine(mask.getValue())))
                    .collect(joining(", ", "masks ", "")));
        }
        for (TableLink link : table.links()) {
            lines.add("%s %s (%s)"
                    .formatted(
                            link.kind(),
                            link.table(),
                            IntStream.range(0, link.columns().size())
                                    .mapToObj(place -> link.columns().get(place) + " = "
                                            + link.otherColumns().get(place))
                                    .collect(joining(", "))));
        }
        return lines;
    }

    /** A sum that lacked some of the tables would mislead, so there is none then. */
    private static String rowsOf(List<Table> tables) {
        if (tables.isEmpty()) {
            return "";
        } else if (tables.stream().allMatch(table -> table.rows() != null)) {
            return ", "
                    + Counts.of(
                            tables.stream()
                                    .mapToLong(table -> requireNonNull(table.rows()))
                                    .sum(),
                            "row");
        }
        return tables.stream().allMatch(table -> table.estimatedRows() != null)
                ? ", an estimated "
                        + Counts.of(
                                tables.stream()
                                        .mapToLong(table -> requireNonNull(table.estimatedRows()))
                                        .sum(),
                                "row")
                : "";
    }

    /** The keys that share a remedy come together, and the remedy follows them. */
    private void printDangling() {
        for (List<Dangling> keys : groupBy(report.dangling(), key -> key.scope() + " " + key.remedy())
                .values()) {
            keys.forEach(key -> out.println("  %sCan dangle: %s (%s) to %s%s"
                    .formatted(
                            key.scope() == null ? "" : key.scope() + ": ",
                            key.table(),
                            String.join(", ", key.columns()),
                            key.parent(),
                            key.rows() == null ? "" : ", and does in " + Counts.of(key.rows(), "row"))));
            out.println("    " + keys.get(0).remedy());
        }
    }

    private void printPlan() {
        Set<String> tables = report.tables().stream().map(Table::name).collect(Collectors.toSet());
        List<String> steps = report.plan().stream()
                .filter(step -> !ENTRY.matcher(step).matches())
                .toList();
        // A step with something to paste must stay whole, and a short plan is read as it is.
        Predicate<String> stays = step -> step.endsWith(";")
                || step.contains("`")
                || step.contains("{")
                || tables.size() <= MAX_TABLES_IN_FULL / 2;
        for (Alike<String> group : Alike.group(steps, step -> all || stays.test(step) ? "" : step, tables::contains)) {
            out.println("  " + group.first());
            printOthers(group, "    ");
        }
    }

    private void printEntries() {
        List<Matcher> entries = report.plan().stream()
                .map(ENTRY::matcher)
                .filter(Matcher::matches)
                .toList();
        groupBy(entries, entry -> entry.group(1)).forEach((scope, own) -> {
            out.println("%sFor the tables that lack their pattern's column, add this under tables:".formatted(scope));
            own.forEach(entry -> out.println("  " + entry.group(2)));
        });
    }

    /** Scripts find a failure's code at the start of the last line, so the summary of several problems starts with one. */
    private void printProblemsAndSummary() {
        List<Problem> problems = report.problems();
        if (problems.size() > 1) {
            out.println(Counts.of(problems.size(), "problem") + ":");
            Alike.group(problems, problem -> all ? "" : withoutFix(problem), word -> true)
                    .forEach(this::printProblems);
        }
        if (shortened) {
            out.println("Add --all to see each table and each line by itself.");
        }
        long warnings = report.plan().stream()
                .filter(step -> WARNING.matcher(step).matches())
                .count();

        if (problems.isEmpty()) {
            out.println("The plan has %s%s%s."
                    .formatted(
                            Counts.of(report.tables().size(), "table"),
                            rowsOf(report.tables()),
                            warnings == 0 ? "" : ", and " + Counts.of(warnings, "warning")));
            out.println("No problems found.");
        } else if (problems.size() == 1) {
            out.println("The pipeline cannot start, because of 1 problem:");
            out.println(sentenceOf(problems.get(0)));
        } else {
            out.println(
                    "%s: The pipeline cannot start, because of %s (%s). Mend them as above, and run `penstock check FILE` again."
                            .formatted(
                                    problems.get(problems.size() - 1).code(),
                                    Counts.of(problems.size(), "problem"),
                                    groupBy(problems, problem -> problem.code().name()).entrySet().stream()
                                            .map(code -> code.getValue().size() + " " + code.getKey())
                                            .collect(joining(", "))));
        }
    }

    private void printProblems(Alike<Problem> group) {
        List<String> fixes = group.items().stream()
                .map(Problem::fix)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (group.items().size() == 1) {
            out.println(sentenceOf(group.first()));
            return;
        }
        out.println(withoutFix(group.first()));
        printOthers(group, "  ");
        if (!fixes.isEmpty()) {
            out.println("  Run:");
            fixes.forEach(sql -> out.println("    " + sql));
        }
    }

    private void printOthers(Alike<?> group, String indent) {
        if (!group.differences().isEmpty()) {
            out.println("%sThe same goes for %s.".formatted(indent, list(group.differences())));
        }
    }

    private String list(List<String> names) {
        if (names.size() <= MAX_NAMES) {
            return String.join(", ", names);
        }
        shortened = true;
        return String.format(
                Locale.ROOT,
                "%s and %,d more",
                String.join(", ", names.subList(0, MAX_NAMES)),
                names.size() - MAX_NAMES);
    }

    private static String sentenceOf(Problem problem) {
        return problem.code() + ": " + inOneLine(problem.message());
    }

    private static String withoutFix(Problem problem) {
        String message = problem.message();
        int end = message.length()
                - (problem.fix() == null
                        ? 0
                        : PenstockException.RUN.length() + problem.fix().length());
        return problem.code() + ": " + inOneLine(message.substring(0, end));
    }

    private static String nameOf(Table table) {
        return table.scope() == null ? table.name() : table.scope() + ": " + table.name();
    }

    private static <T> Map<String, List<T>> groupBy(List<T> items, Function<T, String> key) {
        return items.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }

    private static String inOneLine(String text) {
        return text.replaceAll("\\s*\\R\\s*", " ");
    }
}
