package io.penstock.cli.common;

import io.penstock.job.plan.StartOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** What `run` and `check` both take. */
public final class StartArguments {
    // No argument can hold it. Picocli would take an empty fallback for none at all.
    private static final String EVERY_TABLE = "\0";

    @Mixin
    private final ReplaceArguments replace = new ReplaceArguments();

    @Option(
            names = "--turn-back",
            description =
                    "Resume a pipeline that has been cut over. Its target loses what the application has written there.")
    private boolean turnBack;

    @Option(
            names = "--recopy",
            paramLabel = "TABLE",
            arity = "0..1",
            fallbackValue = EVERY_TABLE,
            preprocessor = LeavingTheFile.class,
            description =
                    "Copy this table again, and merge the difference. Without a name: every table, from a new position in the log.")
    private List<String> tables = new ArrayList<>();

    public StartOptions intent() {
        boolean afresh = tables.contains(EVERY_TABLE);
        return new StartOptions(replace.consent(), turnBack, afresh, afresh ? List.of() : List.copyOf(tables));
    }

    /** In {@code run --recopy pipeline.yaml}, the word after the option is the file, because no later one can be. */
    static final class LeavingTheFile implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // Picocli chose the type.
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (command.positionalParameters().get(0).stringValues().isEmpty()
                    && !"=".equals(info.get("separator"))
                    && !words.isEmpty()
                    && !words.peek().startsWith("-")
                    && countPlainWords(words, command) == 1) {
                words.push(EVERY_TABLE);
            }
            return false;
        }

        /** Those that are neither an option nor the value that one must have. The next word is the last in the list. */
        private static int countPlainWords(List<String> words, CommandSpec command) {
            int count = 0;
            for (int place = words.size() - 1; place >= 0; place--) {
                OptionSpec option = command.optionsMap().get(words.get(place));
                if (option != null) {
                    place -= option.arity().min();
                } else if (!words.get(place).startsWith("-")) {
                    count++;
                }
            }
            return count;
        }
    }
}
