package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a page has its reader type, in order. Each line of a shell block is a step, and so is each other block and each command in a sentence. A test must
 * take them all, so it fails when the page gains one.
 */
final class Page {
    private static final Pattern CODE = Pattern.compile("(?s)```(\\w*)\n(.*?)```|`([^`]+)`");
    private static final Set<String> BY_LINE = Set.of("sh", "crontab");
    private static final Pattern COMMAND = Pattern.compile("(?s)(\\./)?penstock\\s.+");

    /** Keywords alone, as in ALTER SYSTEM, only name a kind of statement. */
    private static final Pattern STATEMENT =
            Pattern.compile("(?s)(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|GRANT|REVOKE|CALL|SET)\\s.*[a-z].*");

    private record Step(String language, String text) {}

    private final Deque<Step> steps = new ArrayDeque<>();

    Page(String markdown) {
        CODE.matcher(markdown)
                .results()
                .flatMap(code -> code.group(3) == null ? fenced(code.group(1), code.group(2)) : inline(code.group(3)))
                .forEach(steps::add);
    }

    /** Takes the next step, which must be in this language and begin in this way. */
    String take(String language, String beginning) {
        assertThat(steps).as("the steps that are left for %s", beginning).isNotEmpty();
        Step step = steps.remove();
        assertThat(step.text()).as("the page's next step").startsWith(beginning);
        assertThat(step.language()).as(step.text()).isEqualTo(language);
        return step.text();
    }

    void assertAllTaken() {
        assertThat(steps).as("the steps that the test has not run").isEmpty();
    }

    private static Stream<Step> fenced(String language, String block) {
        return BY_LINE.contains(language)
                ? block.lines()
                        .map(line -> line.replaceFirst("(^|\\s+)#.*", ""))
                        .filter(line -> !line.isBlank())
                        .map(line -> new Step(language, line))
                : Stream.of(new Step(language, block));
    }

    private static Stream<Step> inline(String code) {
        if (COMMAND.matcher(code).matches()) {
            return Stream.of(new Step("sh", code));
        }
        return STATEMENT.matcher(code).matches() ? Stream.of(new Step("sql", code)) : Stream.empty();
    }
}
