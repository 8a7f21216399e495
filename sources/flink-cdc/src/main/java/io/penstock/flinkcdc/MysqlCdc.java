package io.penstock.flinkcdc;

import io.debezium.document.Document;
import io.debezium.document.DocumentReader;
import io.debezium.relational.TableId;
import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.flinkcdc.value.ColumnReader;
import io.penstock.flinkcdc.value.MysqlColumns;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.UnloggedCascade;
import io.penstock.sources.mysql.log.RelayedBinlog;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.kafka.connect.data.Struct;

/**
 * Flink CDC's source for MySQL.
 *
 * @param foldsNames whether the server ignores the case of tables' names
 */
record MysqlCdc(String database, boolean foldsNames) implements Connector {
    private static final String STATEMENT = "historyRecord";

    /** Flink CDC does not read MariaDB's GTIDs, without which a read-back cannot wait for its transaction. */
    static MysqlCdc of(Endpoint endpoint) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            return session.call("identify the server", () -> {
                if (MysqlConnector.isMariaDb(session)) {
                    throw Connector.unserved(endpoint);
                }
                return new MysqlCdc(MysqlCatalog.database(session), MysqlCatalog.foldsNames(session));
            });
        }
    }

    static void requireNoCascade(Endpoint endpoint, Scope scope) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            for (UnloggedCascade cascade : session.call(
                    "inspect the foreign keys", () -> CascadeFinder.findUnlogged(session, scope.tables()))) {
                throw new PenstockException(
                        ErrorCode.UNLOGGED_CASCADE,
                        "Cannot follow %s through Flink CDC: %s can cascade to it, and the binlog does not hold cascaded changes. Use a pipeline, which follows them; or call allowCascades() on the scope, and the job stops at the first change that may cascade."
                                .formatted(cascade.key().child(), cascade.cause()));
            }
        }
    }

    /** The adjuster would turn the year 50 into 2050. */
    @Override
    public Map<String, String> requiredProperties() {
        return Map.of("enable.time.adjuster", "false");
    }

    @Override
    public Settings checkSource(Source<CdcEvent, ?, ?> source, Scope scope) {
        SourceChecks.require(source instanceof MySqlSource, "it is not one for MySQL", "MySqlSource.builder()");
        MySqlSourceConfig config = ((MySqlSource<?>) source).getConfigFactory().createConfig(0);
        SourceChecks.require(
                config.isIncludeSchemaChanges(), "it does not report TRUNCATE", "includeSchemaChanges(true)");
        SourceChecks.requireCopyThenLog(config.getStartupOptions().startupMode);
        SourceChecks.requireNoBackfill(config.isSkipSnapshotBackfill());
        SourceChecks.requireProperties(config.getDbzProperties(), requiredProperties());
        SourceChecks.requireListed(scope, table -> {
            String schema = table.qualified(database).schema();
            return config.getDatabaseFilter().test(schema)
                    && config.getTableFilter().test(new TableId(schema, null, table.name()));
        });
        return new Settings(config.getHostname(), config.getDbzProperties(), config.getJdbcProperties());
    }

    @Override
    public ColumnReader readerOf(Column column) {
        return MysqlColumns.readerOf(column);
    }

    @Override
    public TableName canonical(TableName table) {
        TableName name = table.qualified(database);
        return foldsNames
                ? new TableName(
                        name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT))
                : name;
    }

    @Override
    public TableName tableOf(Struct source) {
        return new TableName(source.getString("db"), source.getString("table"));
    }

    @Override
    public TableEvent.Origin originOf(Struct source) {
        String file = source.getString("file");
        long offset = source.getInt64("pos");
        String gtid = source.getString("gtid");
        return new TableEvent.Origin(
                RelayedBinlog.transaction(file, offset, gtid, source.getInt64("ts_ms")),
                gtid == null ? file + ":" + offset : gtid);
    }

    @Override
    public Optional<TableName> truncatedBy(Struct record, Scope scope) throws IOException {
        if (record.schema().field(STATEMENT) == null) {
            return Optional.empty();
        }
        Document history = DocumentReader.defaultReader().read(record.getString(STATEMENT));
        LoggedStatement statement =
                new LoggedStatement(history.getString("ddl", ""), history.getString("databaseName", database));
        for (TablePlan table : scope.tables()) {
            if (RelayedBinlog.endangers(
                    statement, table, name -> canonical(name).equals(canonical(table.name())))) {
                throw new PenstockException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Cannot go on with %s: the binlog has DDL that can change its columns or rows. %s"
                                .formatted(table.name(), JudgeState.START_OVER));
            }
        }
        return statement.truncated();
    }
}
