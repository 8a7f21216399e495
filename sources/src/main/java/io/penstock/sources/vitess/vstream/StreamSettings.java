package io.penstock.sources.vitess.vstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The URL's parameters for the gRPC port. Each method refuses a value that it cannot read. */
public record StreamSettings(Endpoint endpoint) {
    private static final List<String> TABLET_TYPES = List.of("primary", "replica", "rdonly");

    public int port() {
        return number("grpc-port", "15991", 65_535);
    }

    public String tabletTypeName() {
        return parameter("tablet-type", "primary").toLowerCase(Locale.ROOT);
    }

    public int tabletType() {
        int index = TABLET_TYPES.indexOf(tabletTypeName());
        if (index < 0) {
            throw wrong("tablet-type", "one of " + String.join(", ", TABLET_TYPES));
        }
        return index + 1;
    }

    /** Returns how long a shard may have newer transactions and send nothing. */
    public Duration stallTimeout() {
        return Duration.ofSeconds(number("stall-timeout", "600", 86_400));
    }

    /** Returns the headers, with a password that is asked for anew. Vitess's static authentication reads the first two, and PlanetScale the third. */
    Metadata login() {
        Password sqlPassword = endpoint.password();
        String user = parameter("grpc-user", endpoint.user());
        String password = endpoint.parameters().containsKey("grpc-password") || sqlPassword == null
                ? parameter("grpc-password", "")
                : sqlPassword.resolve();
        Metadata headers = new Metadata();
        Map.of(
                        "username",
                        user,
                        "password",
                        password,
                        "authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)))
                .forEach((name, value) -> headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
        return headers;
    }

    private int number(String name, String usual, int most) {
        String text = parameter(name, usual);
        if (!text.matches("[1-9]\\d{0,8}") || Integer.parseInt(text) > most) {
            throw wrong(name, "a number from 1 to " + most);
        }
        return Integer.parseInt(text);
    }

    private String parameter(String name, String usual) {
        return endpoint.parameters().getOrDefault(name, usual);
    }

    private PenstockException wrong(String name, String expected) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot read %s in the source's url. It must be %s.".formatted(name, expected));
    }
}
