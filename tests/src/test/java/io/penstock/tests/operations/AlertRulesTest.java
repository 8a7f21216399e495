package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.OperatorTools;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Prometheus's own tool shows that each alert rule fires, and that it stays quiet until it should. */
class AlertRulesTest {
    private static final Path CASES = Cli.HOME.resolve("tests/src/test/resources/alerts-test.yaml");

    @Test
    void everyRuleFires() {
        assertThat(OperatorTools.promtool("test", "rules", CASES.toString())).contains("SUCCESS");
        assertThat(Pattern.compile("alert: (\\w+)")
                        .matcher(Folders.read(Cli.HOME.resolve("flink-conf/alerts.yaml")))
                        .results())
                .isNotEmpty()
                .allSatisfy(rule -> assertThat(Folders.read(CASES))
                        .containsPattern("alertname: %s\\s+exp_alerts:\\s+- ".formatted(rule.group(1))));
    }
}
