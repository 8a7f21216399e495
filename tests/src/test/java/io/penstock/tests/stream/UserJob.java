package io.penstock.tests.stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.flink.JobFailures;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.awaitility.core.ConditionTimeoutException;

/** A job as a user writes it, with Flink's own defaults, on a MiniCluster in this JVM. */
public final class UserJob implements AutoCloseable {
    private final StreamExecutionEnvironment environment;
    private final StreamTableEnvironment tables;
    private final String prefix;
    private StreamStatementSet inserts;
    private JobClient client;
    private CompletableFuture<?> end;

    /** Jobs with one prefix share their sinks. */
    public UserJob(String prefix, Map<String, String> options) {
        Map<String, String> all = new HashMap<>(Map.of(
                "parallelism.default", "1",
                "execution.checkpointing.interval", "200 ms",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.delay", "100 ms",
                "restart-strategy.fixed-delay.attempts", "3",
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "taskmanager.memory.network.min", "32m"));
        all.putAll(options);
        all.values().removeIf(String::isEmpty);
        this.prefix = prefix;
        this.environment = StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(all));
        this.tables = StreamTableEnvironment.create(
                environment,
                EnvironmentSettings.newInstance()
                        .withConfiguration(Configuration.fromMap(all))
                        .build());
    }

    public UserJob() {
        this(UUID.randomUUID().toString(), Map.of());
    }

    /** The source's own answer. */
    public static List<String> ask(TestDatabase source, String query) {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (int index = 1; index <= result.getMetaData().getColumnCount(); index++) {
                    cells.add(result.getString(index));
                }
                rows.add(Kept.print(cells.stream()));
            }
            return rows.stream().sorted().toList();
        } catch (SQLException e) {
            throw new IllegalStateException(query, e);
        }
    }

    public static String literal(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    public StreamExecutionEnvironment environment() {
        return environment;
    }

    public StreamTableEnvironment tables() {
        return tables;
    }

    public String sinkId(String sink) {
        return prefix + sink;
    }

    /** The first column of a statement that starts no job. */
    public List<String> sql(String statement) {
        List<String> values = new ArrayList<>();
        tables.executeSql(statement).collect().forEachRemaining(row -> values.add(String.valueOf(row.getField(0))));
        return values;
    }

    /** Keeps the query's rows, by its first column. */
    public UserJob keep(String sink, String query) {
        List<Column> columns = tables.sqlQuery(query).getResolvedSchema().getColumns();
        sql("CREATE TEMPORARY TABLE %s (%s, PRIMARY KEY (c0) NOT ENFORCED) WITH ('connector' = 'kept', 'id' = '%s')"
                .formatted(
                        sink,
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> "c" + index + " "
                                        + columns.get(index).getDataType().nullable())
                                .collect(joining(", ")),
                        sinkId(sink)));
        return insert("INSERT INTO %s %s".formatted(sink, query));
    }

    public UserJob insert(String statement) {
        inserts = inserts == null ? tables.createStatementSet() : inserts;
        inserts.addInsertSql(statement);
        return this;
    }

    public UserJob start() throws Exception {
        if (inserts != null) {
            inserts.attachAsDataStream();
        }
        client = environment.executeAsync();
        end = client.getJobExecutionResult();
        return this;
    }

    public void await(String what, Callable<Boolean> condition) {
        Wait.until(what, () -> {
            boolean ended = end.isDone();
            if (ended) {
                end.get();
            }
            return condition.call() || ended;
        });
    }

    public void awaitRows(String sink, List<String> expected) {
        try {
            await("the rows of " + sink, () -> Kept.rows(sinkId(sink)).equals(expected));
        } catch (ConditionTimeoutException e) {
            assertThat(Kept.rows(sinkId(sink))).as(sink).containsExactlyElementsOf(expected);
        }
        assertThat(Kept.rows(sinkId(sink))).as(sink).containsExactlyElementsOf(expected);
    }

    /** Returns the sentence with which the job failed. */
    public String awaitRefusal() {
        Wait.until("the job ends", end::isDone);
        Throwable failure = end.handle((result, thrown) -> thrown).join();
        assertThat(failure).isNotNull();
        return JobFailures.explain(failure, "").sentence();
    }

    public String stopWithSavepoint(Path folder) throws Exception {
        String path = client.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS);
        Wait.until("the job ends", end::isDone);
        return path;
    }

    @Override
    public void close() {
        if (client != null && !end.isDone()) {
            client.cancel();
            Wait.until("the job ends", end::isDone);
        }
    }
}
