package io.penstock.tests.tls;

import static io.penstock.tests.tls.TlsSite.assertProtected;
import static io.penstock.tests.tls.TlsSite.assertRefused;
import static io.penstock.tests.tls.TlsSite.far;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.api.PenstockSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a URL's TLS parameters mean, on servers that have certificates of their own. */
class TlsModeTest {
    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void aHostThatIsNotWrittenAsLoopbackIsVerified(String engine) {
        try (TlsSite site = TlsSite.shared(engine)) {
            assertRefused(
                    site.runElsewhere(far(site.source.url()), site.target.url(), ""),
                    "the source",
                    "the system's roots",
                    "sslrootcert=FILE",
                    "sslmode=require");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void sslrootcertAlwaysVerifies(String engine) {
        try (TlsSite site = TlsSite.shared(engine)) {
            String wrong = "sslrootcert=" + site.stranger();
            assertRefused(site.check("?" + wrong, ""), "the source", "cannot be verified against " + site.stranger());
            assertRefused(site.check("?sslmode=prefer&" + wrong, ""), "cannot be verified");
            assertRefused(site.check("", "?sslmode=require&" + wrong), "the target", "cannot be verified");
            assertRefused(site.check("?sslrootcert=system", ""), "cannot be verified against the system's roots");
            assertThat(site.check("?sslmode=disable&" + wrong, "").lastLine())
                    .startsWith("BAD_PIPELINE_FILE")
                    .contains("Keep one");

            StreamExecutionEnvironment environment = StreamExecutionEnvironment.createLocalEnvironment();
            environment.enableCheckpointing(1000);
            assertThatThrownBy(() -> PenstockSource.of("verified", site.source.url() + "?" + wrong)
                            .table("orders")
                            .addTo(environment))
                    .hasMessageContaining("cannot be verified");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void checkPrintsTheProtectionOfEachConnection(String engine) {
        try (TlsSite site = TlsSite.shared(engine)) {
            assertProtected(
                    site.check("", "?sslmode=disable"),
                    "TLS, but the server is not verified (prefer)",
                    "not encrypted (disable)");
            assertProtected(
                    site.check("?sslrootcert=" + site.authority, "?sslmode=require&sslrootcert=" + site.authority),
                    "TLS, with the certificate and the host name verified against " + site.authority,
                    "TLS, with the certificate verified against %s, but not the host name".formatted(site.authority));
        }
    }
}
