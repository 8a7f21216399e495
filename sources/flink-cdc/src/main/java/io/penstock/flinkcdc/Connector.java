package io.penstock.flinkcdc;

import io.penstock.flinkcdc.value.ColumnReader;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.connector.source.Source;
import org.apache.kafka.connect.data.Struct;

/** What differs between Flink CDC's connectors. A job needs the classes of its own connector alone. */
interface Connector extends Serializable {
    static Connector of(Endpoint endpoint) {
        return switch (endpoint.engine()) {
            case "postgres" -> new PostgresCdc(endpoint.database());
            case "mysql" -> MysqlCdc.of(endpoint);
            default -> throw unserved(endpoint);
        };
    }

    static PenstockException unserved(Endpoint endpoint) {
        return new PenstockException(
                ErrorCode.BAD_OPTION,
                "Cannot follow %s through Flink CDC: only MySQL and Postgres are supported. Use PenstockSource."
                        .formatted(endpoint));
    }

    /** Where a built source connects to, and with what. */
    record Settings(String hostname, Properties debezium, Properties jdbc) {}

    Map<String, String> requiredProperties();

    /** Refuses a table whose changes the connector would not give. */
    default void checkTable(Endpoint endpoint, TablePlan table) {}

    /** Refuses settings under which a row would be lost or changed. */
    Settings checkSource(Source<CdcEvent, ?, ?> source, Scope scope);

    ColumnReader readerOf(Column column);

    /** Returns one spelling for all the names that mean this table. */
    TableName canonical(TableName table);

    /** Reads the table's name from the {@code source} block of a record. */
    TableName tableOf(Struct source);

    /** Reads the event's place from the {@code source} block of a record of the log. */
    TableEvent.Origin originOf(Struct source);

    /** Returns the table that a record without a row truncates. It refuses DDL that cannot be followed. */
    default Optional<TableName> truncatedBy(Struct record, Scope scope) throws IOException {
        return Optional.empty();
    }
}
