package io.penstock.flinkcdc;

import io.debezium.relational.TableId;
import io.penstock.flinkcdc.value.ColumnReader;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.config.SourceConfig;
import org.apache.flink.cdc.connectors.base.source.jdbc.JdbcIncrementalSource;
import org.apache.kafka.connect.data.Struct;

/** Any of Flink CDC's incremental sources for a JDBC database. Its events are believed only for their keys. */
record JdbcCdc() implements Connector {
    @Override
    public Map<String, String> requiredProperties() {
        return Map.of("truncate.handling.mode", "include");
    }

    @Override
    public Settings checkSource(Source<CdcEvent, ?, ?> source, Scope scope) {
        SourceChecks.require(
                source instanceof JdbcIncrementalSource,
                "it is no JdbcIncrementalSource",
                "the connector's incremental builder");
        JdbcSourceConfig config =
                (JdbcSourceConfig) ((SourceConfig.Factory<?>) SourceChecks.field(source, "configFactory")).create(0);
        SourceChecks.requireCopyThenLog(config.getStartupOptions().startupMode);
        SourceChecks.requireNoBackfill(config.isSkipSnapshotBackfill());
        SourceChecks.requireProperties(config.getDbzProperties(), requiredProperties());
        SourceChecks.requireListed(
                scope,
                table -> config.getDbzConnectorConfig()
                        .getTableFilters()
                        .dataCollectionFilter()
                        .isIncluded(new TableId(null, table.schema(), table.name())));
        return new Settings(config.getHostname(), config.getDbzProperties(), new Properties());
    }

    @Override
    public ColumnReader readerOf(Column column) {
        return switch (column.kind()) {
            case INTEGER -> ColumnReader.integers(false);
            case EXACT_TEXT ->
                ColumnReader.strings(ColumnReader.Trust.FULL, text -> !text.equals(ColumnReader.UNAVAILABLE));
            default -> ColumnReader.NEVER;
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
        return new TableEvent.Origin(new Transaction(new byte[0], source.getInt64("ts_ms"), 0, 0), source.toString());
    }
}
