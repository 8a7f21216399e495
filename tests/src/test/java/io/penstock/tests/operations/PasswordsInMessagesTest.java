package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.penstock.api.PenstockSource;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A password that is put in the wrong place, or beside a mistake, is not printed. Nothing listens at these URLs. */
class PasswordsInMessagesTest {
    private static final String SERVER = Ports.LOOPBACK + ":" + Ports.pick();
    private static final String URL = "postgres://app:hunter2@" + SERVER + "/shop";
    private static final List<String> URLS = List.of(
            URL,
            "postgres://app:Hunter @//hunter2@" + SERVER + "/shop",
            "postgres//app:hunter2@" + SERVER + "/shop",
            "jdbc:mysql://" + SERVER + "/shop?user=app&password=hunter2",
            "app:hunter2@tcp(" + SERVER + ")/shop",
            "dbname=shop password='the hunter2'");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "URL",
                "rnu URL",
                "run URL",
                "run file URL",
                "run file --target=URL",
                "init --traget URL URL",
                "init URL URL",
                "restore URL --target URL --stack-trace",
                "restore backup --target URL --to-window URL --stack-trace",
                "restore backup --target URL --to-time URL",
                "backup verify URL",
                "backup URL",
                "status URL --stack-trace",
                "run file --password hunter2",
                "run file --password=hunter2",
                "run file -phunter2",
                "init URL hunter2"
            })
    void aMistypedCommand(String command) {
        for (String url : URLS) {
            Cli.Result result = Cli.runHere(Arrays.stream(command.split(" "))
                    .map(word -> word.replace("URL", url))
                    .toArray());
            assertThat(result.exitCode()).as(result.output()).isEqualTo(2);
            assertThat(result.output()).doesNotContainIgnoringCase("hunter");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{name: n, source: 'URL', tables: {t: }, backup: {path: b}}",
                "{name: n, source: {'URL': }, tables: {t: }, backup: {path: b}}",
                "{name: n, source: {url: 'URL', schema-changes: 'URL'}, tables: {t: }, backup: {path: b}}",
                "{name: n, source: {url: 'URL'}, tables: {t: }, backup: {path: b, rollover: {max-changes: 'URL'}}}"
            })
    void aMistakeInThePipelineFile(String text, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("pipeline.yaml"), text.replace("URL", URL));
        assertThat(Cli.runHere("check", file, "--stack-trace").output())
                .contains("BAD_PIPELINE_FILE: ")
                .doesNotContain("hunter");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'connector' = 'penstock', 'name' = 'n', 'url' = 'URL', 'table' = 't'  | SELECT * FROM t          | UNREACHABLE:
            'connector' = 'penstock', 'name' = 'n', 'url' = 'URL', 'tabel' = 't'  | SELECT * FROM t          | Missing required
            'connector' = 'penstock', 'name' = 'n', 'url' = 'URL', 'table' = 't'  | INSERT INTO t VALUES (1) | can only be
            'connector' = 'penstock-backup', 'path' = 'URL', 'table' = 't'        | SELECT * FROM t          | BAD_OPTION:
            """)
    void aTableInFlinkSql(String options, String statement, String words) {
        UserJob job = new UserJob();
        job.sql("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, at_ms STRING METADATA VIRTUAL) WITH (%s)"
                .formatted(options.replace("URL", URL)));
        assertThat(traceOf(() -> job.tables().explainSql(statement)))
                .contains(words)
                .doesNotContain("hunter");
    }

    @ParameterizedTest
    @CsvSource({"name, UNREACHABLE:", "nmae, Unsupported options"})
    void aCatalogInFlinkSql(String option, String words) {
        assertThat(traceOf(() -> new UserJob()
                        .sql("CREATE CATALOG shop WITH ('type' = 'penstock', 'url' = '%s', '%s' = 'n')"
                                .formatted(URL, option))))
                .contains(words)
                .doesNotContain("hunter");
    }

    @Test
    void argumentsOfTheBuilderThatAreMixedUp() {
        for (PenstockSource source : List.of(
                PenstockSource.of(URL, "shop"),
                PenstockSource.of(URL, URL),
                PenstockSource.of("n", "jdbc:postgresql://" + SERVER + "/shop?user=app;password=hunter2"))) {
            assertThat(traceOf(() -> source.table("t").addTo(new UserJob().environment())))
                    .contains("Cannot ")
                    .doesNotContain("hunter");
        }
    }

    private static String traceOf(Runnable statement) {
        return ExceptionUtils.stringifyException(catchThrowable(statement::run));
    }
}
