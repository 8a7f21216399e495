package io.penstock.job.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.KeyReference;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.backup.admin.Rollover;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineFileTest {
    private static final String CLEAN = """
            # A comment
            name: eu-orders
            source:   # on a key
              url: postgres://app@db.example:5433/shop?sslmode=verify-full
              password: ${SHOP_PASSWORD}

            tables:
              orders: région = 'EU'   # after a value
              no:   # after nothing
              # between keys
              billing.customers:
                where: |   # on a block
                  doc #>> '{a}' = 'x'
                exclude: [card_number,   # in a list
                  on]
            target:
              url: jdbc:postgresql://[::1]/shop_eu?user=sync
            flink:
              parallelism.default: 2
              execution: {checkpointing: {interval: 1 s}}
            # at the end
            """;

    @TempDir
    Path folder;

    @Test
    void readsEveryKey() throws IOException {
        Endpoint source = new Endpoint(
                "source",
                "postgres",
                "db.example",
                5433,
                "shop",
                "app",
                new Password(Password.Origin.ENVIRONMENT, "SHOP_PASSWORD"),
                Map.of("sslmode", "verify-full"));
        List<TableRequest> tables = List.of(
                new TableRequest("orders", "région = 'EU'", List.of(), List.of()),
                new TableRequest("no", null, List.of(), List.of()),
                new TableRequest("billing.customers", "doc #>> '{a}' = 'x'", List.of(), List.of("card_number", "on")));
        TargetBlock target = new TargetBlock(
                new Endpoint("target", "postgres", "[::1]", null, "shop_eu", "sync", null, Map.of()),
                Map.of(),
                Blueprint.Level.INDEXES,
                null,
                Map.of(),
                folder.resolve(".penstock/eu-orders/streams"));

        assertThat(read(CLEAN.getBytes(UTF_8)))
                .isEqualTo(new Pipeline(
                        "eu-orders",
                        source,
                        0,
                        true,
                        List.of(new PipelineScope("eu-orders", source, null, "eu-orders", tables, target, null)),
                        Map.of("parallelism.default", "2", "execution.checkpointing.interval", "1 s")));
    }

    @Test
    void eachScopeIsAPipelineOnTheFilesSource() throws IOException {
        String file = """
                name: shop
                source: {url: "postgres://app@db.example/shop", schema-changes: stop}
                scopes:
                  eu:
                    tables: &all {orders: }
                    target: {url: "mysql://app@eu.example/shop", on-drop: keep}
                  us: {tables: *all, backup: {path: us}}
                """;

        Pipeline pipeline = read(file.getBytes(UTF_8));

        assertThat(pipeline.followsDdl()).isFalse();
        assertThat(pipeline.scopes())
                .map(scope -> List.of(
                        scope.name(),
                        scope.label(),
                        scope.pipelineName(),
                        scope.tables().size()))
                .containsExactly(List.of("shop.eu", "eu", "shop", 1), List.of("shop.us", "us", "shop", 1));
        assertThat(pipeline.scopes().get(0).target().onDrop()).isEqualTo(OnDrop.KEEP);
        assertThatThrownBy(() -> read((file + "  uk: {tables: *all, backup: {path: us}}").getBytes(UTF_8)))
                .hasMessageContaining("line 8: another scope has this backup's path");
        assertThatThrownBy(() -> read((file + "  uk: {tables: *all}").getBytes(UTF_8)))
                .hasMessageContaining("line 8: uk has no target");
    }

    @Test
    void aBackupCanStandInPlaceOfTheTarget() throws IOException {
        Pipeline pipeline = withBackup(
                "{path: ./my backup, signing-key: '${KEY}', rollover: {max-changes: 100_000, max-events: 7, max-bytes: 64 MB, max-age: 2h}}");

        assertThat(pipeline.scopes().get(0).target()).isNull();
        assertThat(pipeline.scopes().get(0).backup().location())
                .hasToString(folder.resolve("my backup").toString());
        assertThat(pipeline.scopes().get(0).backup().signingKey()).isEqualTo(KeyReference.variable("KEY"));
        assertThat(pipeline.scopes().get(0).backup().rollover())
                .isEqualTo(new Rollover(100_000, 7, 64L << 20, Duration.ofHours(2)));
        assertThat(withBackup("{path: 's3://bucket/eu/'}")
                        .scopes()
                        .get(0)
                        .backup()
                        .rollover())
                .isEqualTo(Rollover.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {rollover: {max-age: 5min}}             | backup has no path
            {path: b, keep: 30}                     | keep must be above zero, and written like 30d
            {path: b, keep: 6m}                     | keep could mean months or minutes
            {path: b, encryption-key: /keys/my.key} | encryption-key takes the key itself
            {path: b, encryption-key: $BACKUP_KEY}  | encryption-key takes a variable only as its whole value
            {path: 'gs://bucket/eu'}                | s3://
            {path: b, rollover: {max-rows: 5}}      | unknown key max-rows
            {path: b, rollover: {max-changes: 0}}   | max-changes must be above zero
            {path: b, rollover: {max-bytes: lots}}  | like 64mb
            {path: b, rollover: {max-age: 5}}       | like 5min
            {path: b, signing-key: hunter2}         | use signing-key-file
            """)
    void aMistakeInTheBackupIsNamed(String block, String message) {
        assertThatThrownBy(() -> withBackup(block))
                .hasMessageContainingAll("line 16", message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aRemedyIsChosenForEachKindOfUnfitValueOrForAll() throws IOException {
        assertThat(withUnfitValues("{nul: strip}").scopes().get(0).target().unfitValues())
                .isEqualTo(Map.of(Unfit.NUL, Unfit.Remedy.STRIP));
        assertThat(withUnfitValues("set-null").scopes().get(0).target().unfitValues())
                .containsOnlyKeys(Unfit.values())
                .containsValue(Unfit.Remedy.SET_NULL);
        assertThatThrownBy(() -> withUnfitValues("{non-finite: strip}"))
                .hasMessageContaining("non-finite must be one of stop, set-null.");
        assertThatThrownBy(() -> withUnfitValues("null")).hasMessageContaining("must be one of stop, set-null.");
        assertThatThrownBy(() -> withUnfitValues("{null: strip}")).hasMessageContaining("Did you mean nul?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileSavedOnWindowsReadsTheSame(Charset charset) throws IOException {
        assertThat(read(("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(charset)))
                .isEqualTo(read(CLEAN.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tables:             | tabels:                          | line 7: unknown key tabels. Did you mean tables?
            exclude:            | exlude:                          | line 14: unknown key exlude. Did you mean exclude?
            `  no:`             | `  orders:`                      | line 9: orders is already on line 8
            `  no:`             | `\tno:`                          | line 9:
            `  no:`             | `  no: {skip: perhaps}`          | line 9: skip must be true or false
            `  no:`             | `  no: {follows: []}`            | line 9: follows needs a table
            `  no:`             | `  no: {follows: {join: {a: b}}}` | line 9: follows has no table
            `  no:`             | `  no: {follows: a, join: {a: b}}` | line 9: join belongs inside a link
            `  no:`             | `  no: {follows: {table: a, join: b}}` | line 9: join needs each column
            `  no:`             | `  no: {referenced_by: a}`       | Did you mean referenced-by?
            `  no:`             | `  no: {also: a = 1}`            | line 9: no has also
            `  no:`             | `  no: {where: }`                | line 9: where needs a single value
            `  no:`             | `  no: ""`                       | the filter of no is blank
            `  no:`             | `  no: '{}'::jsonb <> doc`       | line 9:
            `  no:`             | `  no: a <> doc #> '{b}'`        | line 9: YAML takes the operator
            flink:              | scopes:                          | belongs under each of them
            eu-orders           | eu orders                        | line 2: name may have
            sslmode             | sslmod                           | Did you mean sslmode?
            postgres://app      | oracle://app                     | does not support oracle://
            app@                | app:hunter2@                     | line 5: the source has a password already
            app@                | app:hunter2%@                    | %25
            app@db.example:5433 | app:hunter2@db.example:port      | must look like
            ${SHOP_PASSWORD}    | @hunter2                         | line 5:
            ${SHOP_PASSWORD}    | !hunter2 x                       | Put it in quotes
            ${SHOP_PASSWORD}    | “hunter2”                        | line 5: it has typographic quotes
            `  no:`             | `  ‘no’:`                        | line 9: it has typographic quotes
            `  no:`             | `\u00A0\u00A0no:`                | line 9: it is indented with non-breaking spaces
            `name: `            | `name:\u00A0`                    | non-breaking
            db.example          | ${PENSTOCK_TEST_UNSET}           | PENSTOCK_TEST_UNSET is not set
            """)
    void aMistakeIsNamedWithItsLineAndWithoutThePassword(String right, String wrong, String message) {
        assertThatThrownBy(() -> read(CLEAN.replace(right, wrong).getBytes(UTF_8)))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.code().exitCode()).isEqualTo(2))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({"p@ss/w#rd$?+:, p@ss/w#rd$?+:", "p%40ss%25, p@ss%"})
    void aPasswordInTheUrlMayBeEscapedOrNot(String typed, String meant) throws IOException {
        Endpoint source = read(CLEAN.replace("  password: ${SHOP_PASSWORD}\n", "")
                        .replace("app@", "app:" + typed + "@")
                        .getBytes(UTF_8))
                .source();

        assertThat(source.password().resolve()).isEqualTo(meant);
        assertThat(source + " " + source.password()).isEqualTo("postgres://app@db.example:5433/shop Password[LITERAL]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"password-file: secret.txt", "password-command: echo 'a secret '"})
    void aPasswordCanComeFromAFileOrACommand(String line) throws IOException {
        Files.writeString(folder.resolve("secret.txt"), "a secret \r\n");

        assertThat(read(CLEAN.replace("password: ${SHOP_PASSWORD}", line).getBytes(UTF_8))
                        .source()
                        .password()
                        .resolve())
                .isEqualTo("a secret ");
    }

    @Test
    void oneReadingFindsTheMistakesOfEveryBlockAndTable() {
        String file = """
            name: no spaces
            source: {url: "postgres://app@db.example/shop", pasword: x, pasword-file: y}
            tables:
              orders: {were: a = 1}
              items: {columns: [a], exclude: [b]}
            targt: {}
            """;
        assertThatThrownBy(() -> read(file.getBytes(UTF_8)))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.all())
                                .map(mistake -> mistake.getMessage().replaceFirst(".*?, line (\\d).*", "$1"))
                                .containsExactlyInAnyOrder("1", "2", "2", "4", "5", "6"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {url: "kafka://a:9092,b/shop.eu"}   | kafka://a:9092,b/shop.eu
            {url: "kafka://app:hunter2@a/shop"} | kafka://app@a/shop
            {url: "file:///tmp/a b%25.jsonl"}   | file:///tmp/a b%.jsonl
            {url: "file:out/../a.jsonl"}        | file://FOLDER/a.jsonl
            {url: "stdout:"}                    | stdout:
            {url: stdout}                       | stdout:
            """)
    void aTargetCanBeAStream(String block, String shown) throws IOException {
        assertThat(withTarget(block).destinations()).isEqualTo(shown.replace("FOLDER", folder.toString()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {url: "kafka://app:hunter2@a:9092"}            | kafka://host:9092/prefix
            {url: "kafka://a/shop?acks=1"}                 | options go under
            {url: "kafka://a/shop", password: hunter2}     | has no user
            {url: "kafka://a/shop", kafka: {linger.mss: 1}} | Did you mean linger.ms?
            {url: "kafka://a/shop", kafka: {acks: 1}}      | acks cannot be lowered
            {url: "kafka://a/shop", create: full}          | create is for a database
            {url: "file://changes.jsonl"}                  | three slashes
            {url: "file:///tmp/", kafka: {acks: all}}      | three slashes
            {url: "stdout:", kafka: {acks: all}}           | begins with kafka://
            """)
    void aMistakeInAStreamIsNamed(String block, String message) {
        assertThatThrownBy(() -> withTarget(block))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    private Pipeline withTarget(String block) throws IOException {
        return read(CLEAN.replaceFirst("target:\\n.*", Matcher.quoteReplacement("target: " + block))
                .getBytes(UTF_8));
    }

    private Pipeline withUnfitValues(String setting) throws IOException {
        return read(CLEAN.replace("target:\n", "target:\n  unfit-values: " + setting + "\n")
                .getBytes(UTF_8));
    }

    private Pipeline read(byte[] bytes) throws IOException {
        return PipelineFile.read(Files.write(folder.resolve("pipeline.yaml"), bytes));
    }

    private Pipeline withBackup(String block) throws IOException {
        return read(CLEAN.replaceFirst("target:\\n.*", Matcher.quoteReplacement("backup: " + block))
                .getBytes(UTF_8));
    }
}
