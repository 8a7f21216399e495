package io.penstock.flinkcdc;

import io.penstock.api.ScopedChange;
import io.penstock.connector.stream.Changelogs;
import io.penstock.connector.stream.Login;
import io.penstock.flinkcdc.jdbc.JdbcLogin;
import io.penstock.functions.Naming;
import io.penstock.functions.ScopedStream;
import io.penstock.job.migration.FirstReleaseKeys;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.table.TableRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Builds the stream of some tables' matching rows, from the events of a Flink CDC source. */
@PublicEvolving
public final class CdcScope {
    private final String name;
    private final String url;
    private final List<TableRequest> tables = new ArrayList<>();
    private final @Nullable String jdbcUser;
    private Map<String, String> password = Map.of();
    private boolean allowsCascades;
    private @Nullable Plan plan;

    private CdcScope(String name, String url, @Nullable String jdbcUser) {
        this.jdbcUser = jdbcUser;
        this.name = name;
        this.url = url;
    }

    /**
     * Starts a builder for MySQL or Postgres.
     *
     * @param name in the operators' uids; no two streams of a job may share one
     * @param url of the database that the connector reads, as in a pipeline file; it judges the filters
     */
    public static CdcScope of(String name, String url) {
        return new CdcScope(name, url, null);
    }

    /**
     * Starts a builder for another database, whose driver is in the job's jar. Every change is judged by reading its row, so the
     * connector must report no commit before queries can see it. Tables are named as in its catalog, with their schemas.
     */
    public static CdcScope overJdbc(String name, String jdbcUrl, String user) {
        return new CdcScope(name, jdbcUrl, user);
    }

    /** Sets the password, or {@code ${NAME}} for an environment variable, which is read wherever a connection opens. */
    public CdcScope password(String text) {
        return with(() -> password = Map.of(Login.PASSWORD, text));
    }

    /** The file must be on the client and every TaskManager. */
    public CdcScope passwordFile(String path) {
        return with(() -> password = Map.of(Login.PASSWORD_FILE, path));
    }

    /** Takes the whole table. */
    public CdcScope table(String table) {
        return table(table, null);
    }

    /**
     * Takes the rows that match.
     *
     * @param where in the source's own SQL; null for every row
     * @param columns those to deliver, with the whole key; none for all
     */
    public CdcScope table(String table, @Nullable String where, String... columns) {
        return with(() -> tables.add(new TableRequest(table, where, List.of(columns), List.of())));
    }

    /** Takes MySQL tables that a foreign key can cascade to, which the binlog does not show. The job stops at the first change that may. */
    public CdcScope allowCascades() {
        return with(() -> allowsCascades = true);
    }

    /** Returns the deserializer for the connector's builder. It checks the tables against the database, so they must all have been added. */
    public DebeziumDeserializationSchema<CdcEvent> deserializer() {
        return new EventReader(plan().scope(), plan().connector());
    }

    /** Returns the settings that Debezium must have, with those for TLS, for the connector's builder. Others may be added to them. */
    public Properties debeziumProperties() {
        Properties properties = new Properties();
        properties.putAll(plan().connector().requiredProperties());
        ConnectorTls tls = plan().tls();
        properties.putAll(tls == null ? Map.of() : tls.debezium());
        return properties;
    }

    /** Returns the URL's TLS settings for the connections that copy, for the MySQL connector's builder. Others may be added to them. */
    public Properties jdbcProperties() {
        Properties properties = new Properties();
        properties.putAll(tls().jdbc());
        return properties;
    }

    /** Returns the host name for the connector's builder. On Postgres it also carries the URL's TLS settings, to the connections that copy. */
    public String hostname() {
        return tls().hostname();
    }

    /**
     * Checks the connector's settings, and adds it and the stream to the job, which must have checkpoints turned on by now.
     * A refusal is an unchecked exception that prints as an error code, the cause and the remedy.
     */
    public DataStream<ScopedChange> addTo(StreamExecutionEnvironment environment, Source<CdcEvent, ?, ?> source) {
        Plan planned = plan();
        Scope scope = planned.scope();

        Changelogs.requireSettings(environment);
        Connector.Settings settings = planned.connector().checkSource(source, scope);
        if (planned.tls() != null) {
            planned.tls().check(settings);
        }
        SourceChecks.require(
                SourceChecks.field(source, "deserializationSchema") instanceof EventReader reader
                        && reader.reads(scope),
                "its deserializer is another scope's",
                "deserializer(scope.deserializer())");

        Naming naming = Naming.prefixed("penstock-" + name);
        DataStream<CdcEvent> events = naming.identify(
                environment.fromSource(
                        source, WatermarkStrategy.noWatermarks(), "Flink CDC " + name, EventSerializer.EVENTS),
                "flink-cdc");
        JudgeOperator judge = new JudgeOperator(planned, planned.watches().apply(settings.debezium()));
        DataStream<Element> judged = naming.identify(events.transform("Judge", ScopedStream.ELEMENTS, judge), "judge");
        return Changelogs.emit(
                ScopedStream.changelog(judged, scope, planned.lookups(), new FirstReleaseKeys(), naming),
                scope,
                EventPosition::new,
                naming);
    }

    private CdcScope with(Runnable setting) {
        if (plan != null) {
            throw new PenstockException(
                    ErrorCode.BAD_OPTION,
                    "Cannot change the scope %s: a connector already has it. Give its tables and password first."
                            .formatted(name));
        }
        setting.run();
        return this;
    }

    private ConnectorTls tls() {
        ConnectorTls tls = plan().tls();
        if (tls == null) {
            throw new PenstockException(
                    ErrorCode.BAD_OPTION,
                    "Cannot give the connector the settings of %s: Penstock does not read a JDBC URL. Set them on its builder."
                            .formatted(name));
        }
        return tls;
    }

    private Plan plan() {
        if (plan == null) {
            plan = jdbcUser == null
                    ? Plan.of(name, Login.endpoint(url, password), tables, allowsCascades)
                    : Plan.of(
                            name,
                            new JdbcLogin(
                                    url,
                                    jdbcUser,
                                    password.entrySet().stream()
                                            .map(given -> Password.of(given.getKey(), given.getValue()))
                                            .findAny()
                                            .orElse(null)),
                            tables);
        }
        return plan;
    }
}
