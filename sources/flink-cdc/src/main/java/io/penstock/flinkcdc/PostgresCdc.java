package io.penstock.flinkcdc;

import io.debezium.relational.TableId;
import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.flinkcdc.value.ColumnReader;
import io.penstock.flinkcdc.value.ColumnReader.Trust;
import io.penstock.flinkcdc.value.TimeReader;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.postgres.position.RelayedWal;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.apache.kafka.connect.data.Struct;

/** Flink CDC's incremental source for Postgres. */
record PostgresCdc(String database) implements Connector {
    private static final String WITHHOLDS = """
            SELECT EXISTS (SELECT FROM pg_catalog.pg_publication p WHERE pubname = ?
                AND NOT (pubinsert AND pubupdate AND pubdelete AND pubtruncate AND (? OR EXISTS (
                    SELECT FROM pg_catalog.pg_publication_tables t WHERE t.pubname = p.pubname AND schemaname = ? AND tablename = ?))))
            """;
    private static final ColumnReader LABELS = new ColumnReader(
            Trust.VALUES,
            (schema, value) -> io.debezium.data.Enum.LOGICAL_NAME.equals(schema.name()) ? value.toString() : null);

    @Override
    public Map<String, String> requiredProperties() {
        return Map.of("truncate.handling.mode", "include");
    }

    @Override
    public void checkTable(Endpoint endpoint, TablePlan table) {
        try (Session session = PostgresConnector.readOnly(endpoint)) {
            if (session.call(
                    "inspect " + table.name(),
                    () -> session.holds(
                            "SELECT relkind = 'p' FROM pg_class WHERE oid = ?::regclass",
                            PostgresSql.quote(table.name())))) {
                throw Refusals.unsupportedTable(
                        table.name(),
                        "Flink CDC can give its changes under its partitions' names. List those instead, or use PenstockSource.");
            }
        }
    }

    @Override
    public Settings checkSource(Source<CdcEvent, ?, ?> source, Scope scope) {
        SourceChecks.require(
                source instanceof PostgresIncrementalSource,
                "it is not one for Postgres",
                "PostgresIncrementalSource.builder()");
        PostgresSourceConfig config =
                ((PostgresSourceConfigFactory) SourceChecks.field(source, "configFactory")).create(0);
        SourceChecks.require(
                config.getDatabaseList().equals(List.of(database)),
                "it reads another database",
                "database(\"%s\")".formatted(database));
        SourceChecks.require(
                "pgoutput".equals(config.getDbzProperties().get("plugin.name")),
                "its plug-in does not report TRUNCATE",
                "decodingPluginName(\"pgoutput\")");
        SourceChecks.requireCopyThenLog(config.getStartupOptions().startupMode);
        SourceChecks.requireNoBackfill(config.isSkipSnapshotBackfill());
        SourceChecks.requireProperties(config.getDbzProperties(), requiredProperties());
        SourceChecks.requireListed(
                scope,
                table -> config.getTableFilters()
                        .dataCollectionFilter()
                        .isIncluded(new TableId(null, table.schema(), table.name())));
        return new Settings(config.getHostname(), config.getDbzProperties(), new Properties());
    }

    /** Debezium makes the publication if there is none, and with {@code filtered} gives it the tables. It checks nothing else. */
    static String checkedPublication(Endpoint endpoint, Scope scope, Properties debezium) {
        String name = debezium.getProperty("publication.name", "dbz_publication");
        boolean getsTables = "filtered".equalsIgnoreCase(debezium.getProperty("publication.autocreate.mode"));
        try (Session session = PostgresConnector.readOnly(endpoint)) {
            for (TablePlan table : scope.tables()) {
                TableName wanted = table.name();
                if (session.call(
                        "inspect the publication " + name,
                        () -> session.holds(WITHHOLDS, name, getsTables, wanted.schema(), wanted.name()))) {
                    throw new PenstockException(
                            ErrorCode.PUBLICATION_MISMATCH,
                            "Cannot follow %s through Flink CDC: the publication %s does not have its inserts, updates, deletes and truncates. Alter it, or give Debezium another publication.name."
                                    .formatted(wanted, name));
                }
            }
        }
        return name;
    }

    /** A bytea is not trusted, since Debezium reads it as hexadecimal whatever the server's bytea_output is. */
    @Override
    public ColumnReader readerOf(Column column) {
        PortableType type = column.portable();
        return switch (type.family()) {
            case BOOLEAN ->
                new ColumnReader(
                        Trust.FULL, (schema, value) -> value instanceof Boolean yes ? (yes ? "t" : "f") : null);
            case INTEGER -> ColumnReader.integers(false);
            // NaN comes as NULL.
            case DECIMAL -> type.isBounded() ? ColumnReader.decimals(Trust.VALUES, type.scale()) : ColumnReader.NEVER;
            case UUID -> ColumnReader.strings(Trust.FULL, text -> true);
            case TEXT ->
                column.type().matches("text|character( varying)?(\\(\\d+\\))?")
                        ? ColumnReader.strings(Trust.FULL, text -> !text.equals(ColumnReader.UNAVAILABLE))
                        : LABELS;
            case DATE, TIMESTAMP, INSTANT -> TimeReader.of(type.family(), 0);
            case FLOAT, DOUBLE, BYTES, BITS, TIME_OF_DAY, DURATION, JSON -> ColumnReader.NEVER;
        };
    }

    @Override
    public TableName canonical(TableName table) {
        return table;
    }

    @Override
    public TableName tableOf(Struct source) {
        return new TableName(source.getString("schema"), source.getString("table"));
    }

    @Override
    public TableEvent.Origin originOf(Struct source) {
        return new TableEvent.Origin(
                RelayedWal.transaction(source.getInt64("txId"), source.getInt64("ts_ms")),
                "lsn:" + source.getInt64("lsn"));
    }
}
