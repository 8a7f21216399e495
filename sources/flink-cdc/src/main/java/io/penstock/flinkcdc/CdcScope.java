package io.penstock.flinkcdc;

import io.penstock.api.ScopedChange;
import io.penstock.functions.Naming;
import io.penstock.functions.ScopedStream;
import io.penstock.job.stream.Changelogs;
import io.penstock.job.stream.LiveScope;
import io.penstock.job.stream.Login;
import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.SourceEngine;
import java.util.ArrayList;
import java.util.HashMap;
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

/** Builds the stream of some tables' matching rows, from the events of a Flink CDC source for MySQL or Postgres. */
@PublicEvolving
public final class CdcScope {
    private final String name;
    private final String url;
    private final List<TableRequest> tables = new ArrayList<>();
    private final Map<String, String> passwords = new HashMap<>();
    private @Nullable Plan plan;

    private record Plan(LiveScope live, Connector connector, EventReader reader) {}

    private CdcScope(String name, String url) {
        this.name = name;
        this.url = url;
    }

    /**
     * Starts a builder.
     *
     * @param name in the operators' uids; no two streams of a job may share one
     * @param url of the database that the connector reads, as in a pipeline file; it judges the filters
     */
    public static CdcScope of(String name, String url) {
        return new CdcScope(name, url);
    }

    /** The password; or {@code ${NAME}} for an environment variable, which is read wherever a connection opens. */
    public CdcScope password(String password) {
        return with(() -> passwords.put(Login.PASSWORD, password));
    }

    /** The file must be on the client and every TaskManager. */
    public CdcScope passwordFile(String path) {
        return with(() -> passwords.put(Login.PASSWORD_FILE, path));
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

    /** For the connector's builder. It checks the tables against the database, so they must all have been added. */
    public DebeziumDeserializationSchema<CdcEvent> deserializer() {
        return plan().reader();
    }

    /** For the connector's builder: the settings that Debezium must have. Others may be added to them. */
    public Properties debeziumProperties() {
        Properties properties = new Properties();
        properties.putAll(plan().connector().requiredProperties());
        return properties;
    }

    /**
     * Checks the connector's settings, and adds it and the stream to the job, which must have checkpoints turned on by now.
     * A refusal is an unchecked exception that prints as an error code, the cause and the remedy.
     */
    public DataStream<ScopedChange> addTo(StreamExecutionEnvironment environment, Source<CdcEvent, ?, ?> source) {
        Plan planned = plan();
        Scope scope = planned.live().scope();
        SourceEngine engine = planned.live().engine();
        Changelogs.requireSettings(environment);
        planned.connector().checkSource(source, scope);
        SourceChecks.require(
                planned.reader().equals(SourceChecks.field(source, "deserializationSchema")),
                "its deserializer is another scope's",
                "deserializer(scope.deserializer())");

        Naming naming = Naming.prefixed("penstock-" + name);
        DataStream<CdcEvent> events = naming.identify(
                environment.fromSource(
                        source, WatermarkStrategy.noWatermarks(), "Flink CDC " + name, EventSerializer.EVENTS),
                "flink-cdc");
        DataStream<Element> judged = naming.identify(
                events.transform("Judge", ScopedStream.ELEMENTS, new JudgeOperator(engine, scope)), "judge");
        return Changelogs.emit(
                ScopedStream.changelog(judged, scope, engine::openLookup, naming), scope, EventPosition::new, naming);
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

    private Plan plan() {
        if (plan == null) {
            Endpoint endpoint = Login.endpoint(url, passwords);
            Connector connector = Connector.of(endpoint);
            LiveScope live = LiveScope.plan(name, endpoint, tables);
            live.scope().tables().forEach(table -> {
                connector.checkTable(endpoint, table);
                new TableReader(table, connector).requireExactKey();
            });
            plan = new Plan(live, connector, new EventReader(live.scope(), connector));
        }
        return plan;
    }
}
