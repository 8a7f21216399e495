package io.penstock.dialects.url;

import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one engine's URLs may have. Providers, drivers and ORMs each spell the same parameters in their own way, and this brings them to
 * one spelling.
 *
 * @param own the parameters as the connectors read them
 * @param spellings other programs' parameters, by name
 * @param withoutEffect those that tune another program's pool or conversions, and say nothing of the server
 * @param severalHosts whether a URL may name more than one
 */
public record UrlRules(
        Set<String> own, Map<String, Spelled> spellings, Set<String> withoutEffect, boolean severalHosts) {
    private static final String MODE = "sslmode";
    private static final String PRISMA_CHECK = "sslaccept";

    /** One of our own parameters under another name. The function throws an IllegalArgumentException that says what it takes. */
    public record Spelled(String name, UnaryOperator<String> value) {
        public static Spelled as(String name) {
            return new Spelled(name, UnaryOperator.identity());
        }

        /** Takes only these values, in any case. */
        public static Spelled choice(String name, Map<String, String> values) {
            return new Spelled(
                    name,
                    written -> values.entrySet().stream()
                            .filter(choice -> choice.getKey().equalsIgnoreCase(written))
                            .map(Map.Entry::getValue)
                            .findFirst()
                            .orElseThrow(() -> new IllegalArgumentException(
                                    "one of " + String.join(", ", new TreeSet<>(values.keySet())))));
        }

        /** Takes seconds, and gives them in a unit of which a second has so many. */
        public static Spelled seconds(String name, int toTheSecond) {
            return new Spelled(name, written -> {
                if (!written.matches("\\d{1,6}")) {
                    throw new IllegalArgumentException("a number of seconds");
                }
                return String.valueOf(Integer.parseInt(written) * toTheSecond);
            });
        }
    }

    /** Returns the rules of an engine that is reached through another's protocol, at one host. */
    public UrlRules forProxy(Set<String> more) {
        return new UrlRules(
                Stream.concat(own.stream(), more.stream()).collect(Collectors.toUnmodifiableSet()),
                spellings,
                withoutEffect,
                false);
    }

    /** Gives only our own parameters. The function makes the error for a mistake, from words that follow "the url". */
    public Map<String, String> standardize(Map<String, String> written, Function<String, PenstockException> errors) {
        Map<String, String> standard = new HashMap<>();
        Map<String, String> writtenAs = new HashMap<>();
        boolean isPrismas = written.containsKey(PRISMA_CHECK) && !written.containsKey("sslkey");
        new TreeMap<>(written).forEach((name, value) -> {
            if (withoutEffect.contains(name) || name.equals(PRISMA_CHECK)) {
                return;
            }
            // Prisma means the authority by it, where libpq means the client's own certificate.
            Spelled spelled =
                    isPrismas && name.equals("sslcert") ? Spelled.as("sslrootcert") : spellingOf(name, errors);
            String meant = read(name, spelled, value, errors);
            String earlier = standard.put(spelled.name(), meant);
            String earlierName = writtenAs.put(spelled.name(), name);
            if (earlier != null && !earlier.equalsIgnoreCase(meant)) {
                throw errors.apply("has both %s and %s, which disagree. Keep one.".formatted(earlierName, name));
            }
        });
        if (written.containsKey(PRISMA_CHECK)) {
            Spelled check = Spelled.choice(MODE, Map.of("strict", "verify-full", "accept_invalid_certs", "require"));
            String mode = read(PRISMA_CHECK, check, written.get(PRISMA_CHECK), errors);
            // Prisma's sslmode only says whether to encrypt, and this whether to verify.
            standard.merge(
                    MODE, mode, (given, any) -> mode.equals("require") || given.equals("disable") ? given : mode);
        }
        return standard;
    }

    private Spelled spellingOf(String name, Function<String, PenstockException> errors) {
        Spelled spelled = spellings.get(name);
        if (spelled == null && !own.contains(name)) {
            Set<String> known = new TreeSet<>(own);
            known.addAll(spellings.keySet());
            throw errors.apply("has the unknown parameter %s.%s".formatted(name, Spelling.suggestOrList(name, known)));
        }
        return spelled == null ? Spelled.as(name) : spelled;
    }

    private static String read(String name, Spelled spelled, String value, Function<String, PenstockException> errors) {
        try {
            return spelled.value().apply(value);
        } catch (IllegalArgumentException e) {
            throw errors.apply("has a wrong %s. It must be %s.".formatted(name, e.getMessage()));
        }
    }
}
