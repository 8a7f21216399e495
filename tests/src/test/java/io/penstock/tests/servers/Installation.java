package io.penstock.tests.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Programs under a prefix such as {@code /usr}, and the variables that they need to find their libraries. */
record Installation(Path prefix, Map<String, String> environment) {
    ProcessBuilder command(String program, List<String> args) {
        Path file = Stream.of("bin", "sbin", "scripts")
                .map(folder -> prefix.resolve(folder).resolve(program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Cannot find %s under %s".formatted(program, prefix)));
        List<String> command = new ArrayList<>(List.of(file.toString()));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        return builder;
    }
}
