package io.penstock.tests.servers;

import java.io.UncheckedIOException;
import java.util.List;

/** Where servers come from. With neither at hand the tests fail; they never skip. */
enum Provider {
    NATIVE,
    DOCKER;

    static Provider choose() {
        String choice = Environment.variable("PENSTOCK_TEST_SERVERS").orElse("");
        return switch (choice) {
            case "native" -> NATIVE;
            case "docker" -> dockerOrFail("start a Docker engine, or unset PENSTOCK_TEST_SERVERS");
            case "" ->
                Conda.installer().isPresent()
                        ? NATIVE
                        : dockerOrFail("put micromamba, mamba or conda on the PATH, or start a Docker engine");
            default ->
                throw new IllegalStateException(
                        "Invalid PENSTOCK_TEST_SERVERS '%s': use native or docker.".formatted(choice));
        };
    }

    private static Provider dockerOrFail(String remedy) {
        try {
            // This fails unless an engine answers.
            Commands.run(List.of(Container.Docker.REAL.program(), "version"), Place.TIMEOUT);
        } catch (IllegalStateException | UncheckedIOException e) {
            throw new IllegalStateException("Cannot start test servers: " + remedy + ".", e);
        }
        return DOCKER;
    }
}
