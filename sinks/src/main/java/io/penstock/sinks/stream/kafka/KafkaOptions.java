package io.penstock.sinks.stream.kafka;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.tls.Tls;
import io.penstock.dialects.tls.TlsMode;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;

/** The settings of a target's Kafka clients. They come from its URL, its login and the file's {@code kafka} block. */
public final class KafkaOptions {
    /** This prefix comes before the name of each of the block's options, among the endpoint's parameters. */
    public static final String PREFIX = "kafka.";

    private static final int DEFAULT_PORT = 9092;
    private static final String PROTOCOL = "security.protocol";
    private static final String JAAS = "sasl.jaas.config";
    private static final String MECHANISM = "sasl.mechanism";
    // The name is put together here because relocation rewrites a string that begins like a package.
    private static final String PUBLIC_PACKAGE = String.join(".", "org", "apache", "kafka");
    private static final String OWN_PACKAGE =
            KafkaException.class.getPackageName().replaceFirst("\\.common$", "");
    private static final Map<String, String> FIXED = Map.of(
            "bootstrap.servers", "the URL names the brokers",
            "key.serializer", "keys are JSON",
            "value.serializer", "events are JSON",
            "transactional.id", "it is the name of the progress topic, so that a newer job shuts an older one out",
            "partitioner.class", "a key must stay in its partition",
            "partitioner.ignore.keys", "a key must stay in its partition");
    private static final Map<String, String> REQUIRED = Map.of("acks", "all|-1", "enable.idempotence", "true");
    private static final Map<String, Object> PRODUCER_DEFAULTS = Map.of(
            "batch.size", 256 << 10,
            "linger.ms", 100,
            "buffer.memory", 32L << 20,
            "max.request.size", 32 << 20,
            "delivery.timeout.ms", 60_000,
            // This is the most that a broker allows by default. A source transaction must fit in it.
            "transaction.timeout.ms", 900_000,
            // The producer waits this long whenever a transaction begins before the last has been tidied up.
            "retry.backoff.ms", 10);

    private final Endpoint endpoint;
    private final Map<String, String> written = new HashMap<>();

    public KafkaOptions(Endpoint endpoint) {
        this.endpoint = endpoint;
        endpoint.parameters().forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                written.put(name.substring(PREFIX.length()), value);
            }
        });
    }

    /** Returns what is wrong with one of the block's options, in words for the user. */
    public static Optional<String> mistakeIn(String name, Map<String, String> all) {
        // A plug-in can have options of its own.
        boolean hasPlugIn =
                all.keySet().stream().anyMatch(other -> other.matches(".*\\.(class|classes|reporters|providers)"));
        if (FIXED.containsKey(name)) {
            return Optional.of("%s cannot be set: %s. Remove it.".formatted(name, FIXED.get(name)));
        } else if (REQUIRED.containsKey(name) && !requireNonNull(all.get(name)).matches(REQUIRED.get(name))) {
            return Optional.of("%s cannot be lowered: events are written in transactions. Remove it.".formatted(name));
        } else if (!hasPlugIn && !ProducerConfig.configNames().contains(name)) {
            return Optional.of("a Kafka producer has no option %s.%s"
                    .formatted(name, Spelling.suggest(name, ProducerConfig.configNames())));
        }
        return Optional.empty();
    }

    /** Says for people how the connection is protected. */
    public String protection() {
        Tls tls = tls();
        String transport = tls.mode().verifies() && hasOwnTrust()
                ? "TLS, with the certificate verified as the kafka options say"
                : tls.describe(tls.mode() != TlsMode.DISABLE);
        return transport + (usesSasl() ? ", with a SASL login" : "");
    }

    /** Kafka cannot negotiate, so {@code prefer} means none on loopback, and {@code require} anywhere else. */
    Tls tls() {
        Tls ofUrl = endpoint.onEachHost().stream()
                .map(Tls::of)
                .max(Comparator.comparing(Tls::mode))
                .orElseThrow();
        TlsMode mode = ofUrl.mode();
        if (mode == TlsMode.PREFER) {
            mode = isLoopback() ? TlsMode.DISABLE : TlsMode.REQUIRE;
        }
        String protocol = written.get(PROTOCOL);
        boolean wantsTls = protocol == null
                ? mode != TlsMode.DISABLE || (!urlChoosesTls() && hasOption("ssl."))
                : expand(PROTOCOL, protocol).toUpperCase(Locale.ROOT).endsWith("SSL");
        if (wantsTls == (mode == TlsMode.DISABLE)) {
            if (urlChoosesTls()) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot use the target %s: its URL and %s disagree about TLS. Keep one."
                                .formatted(endpoint, PROTOCOL));
            }
            mode = wantsTls ? TlsMode.VERIFY_FULL : TlsMode.DISABLE;
        }
        return new Tls(endpoint, mode, ofUrl.parameter());
    }

    /** Returns whether it goes without TLS only because the URL's hosts are on loopback. */
    boolean trustsLoopback() {
        return tls().mode() == TlsMode.DISABLE && !urlChoosesTls() && !written.containsKey(PROTOCOL);
    }

    List<InetSocketAddress> brokers() {
        return endpoint.onEachHost().stream()
                .map(host -> InetSocketAddress.createUnresolved(
                        host.host(), Objects.requireNonNullElse(host.port(), DEFAULT_PORT)))
                .toList();
    }

    Map<String, Object> ofAdmin() {
        Map<String, Object> all = shared();
        all.put("default.api.timeout.ms", 15_000);
        all.put("request.timeout.ms", 10_000);
        return all;
    }

    Map<String, Object> ofConsumer() {
        Map<String, Object> all = ofAdmin();
        all.put("isolation.level", "read_committed");
        all.put("allow.auto.create.topics", false);
        all.put("enable.auto.commit", false);
        all.put("auto.offset.reset", "earliest");
        // A fetch that waits for more holds up the next one, and nothing here waits for records.
        all.put("fetch.max.wait.ms", 10);
        all.put("fetch.max.bytes", 8 << 20);
        all.put("max.poll.records", 10_000);
        return all;
    }

    Map<String, Object> ofProducer(String transactionalId) {
        Map<String, Object> all = new HashMap<>(PRODUCER_DEFAULTS);
        all.putAll(shared());
        written.forEach((name, value) -> {
            if (!name.equals(PROTOCOL)) {
                all.put(name, expand(name, value));
            }
        });
        all.put("transactional.id", transactionalId);
        return all;
    }

    private Map<String, Object> shared() {
        Map<String, Object> all = new HashMap<>(Map.of("enable.metrics.push", false, "metric.reporters", ""));
        all.put(
                "bootstrap.servers",
                brokers().stream()
                        .map(broker -> broker.getHostString() + ":" + broker.getPort())
                        .toList());
        Tls tls = tls();
        if (tls.mode() != TlsMode.DISABLE && !hasOwnTrust()) {
            all.putAll(KafkaTls.options(tls));
        }
        if (!endpoint.user().isEmpty()) {
            all.put(MECHANISM, "SCRAM-SHA-512");
            all.put(JAAS, login());
        }
        written.forEach((name, value) -> {
            if (AdminClientConfig.configNames().contains(name)
                    || !ProducerConfig.configNames().contains(name)) {
                all.put(name, expand(name, value));
            }
        });
        all.put(PROTOCOL, (usesSasl() ? "SASL_" : "") + (tls.mode() == TlsMode.DISABLE ? "PLAINTEXT" : "SSL"));
        return all;
    }

    private String login() {
        Password password = endpoint.password();
        return "%s.common.security.%s required username=%s password=%s;"
                .formatted(
                        OWN_PACKAGE,
                        expand(MECHANISM, written.getOrDefault(MECHANISM, "")).equals("PLAIN")
                                ? "plain.PlainLoginModule"
                                : "scram.ScramLoginModule",
                        quote(endpoint.user()),
                        quote(password == null ? "" : password.resolve()));
    }

    private static String quote(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    /** Variables are read only here, so that no secret is stored with the job. The cluster's jar has Kafka's classes in another package. */
    private static String expand(String name, String value) {
        return Password.VARIABLE
                .matcher(value.replace(PUBLIC_PACKAGE + ".", OWN_PACKAGE + "."))
                .replaceAll(variable -> Matcher.quoteReplacement(
                        Password.of(name, variable.group()).resolve("Kafka option " + name, name)));
    }

    private boolean usesSasl() {
        return !endpoint.user().isEmpty()
                || hasOption("sasl.")
                || expand(PROTOCOL, written.getOrDefault(PROTOCOL, ""))
                        .toUpperCase(Locale.ROOT)
                        .startsWith("SASL");
    }

    private boolean hasOwnTrust() {
        return hasOption("ssl.truststore.") || hasOption("ssl.engine.");
    }

    private boolean hasOption(String start) {
        return written.keySet().stream().anyMatch(name -> name.startsWith(start));
    }

    private boolean urlChoosesTls() {
        return endpoint.parameters().keySet().stream().anyMatch(name -> !name.startsWith(PREFIX));
    }

    private boolean isLoopback() {
        return endpoint.onEachHost().stream().allMatch(host -> Tls.isLoopback(host.host()));
    }
}
