package io.penstock.flinkcdc;

import io.debezium.data.Envelope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The deserializer. It passes over the records of other tables, and heartbeats. */
final class EventReader implements DebeziumDeserializationSchema<CdcEvent> {
    private static final long serialVersionUID = 1L;

    private final Scope scope;
    private final Connector connector;
    private transient @Nullable Map<TableName, TableReader> tables;

    EventReader(Scope scope, Connector connector) {
        this.scope = scope;
        this.connector = connector;
    }

    boolean reads(Scope wanted) {
        return scope.equals(wanted);
    }

    @Override
    public void deserialize(SourceRecord record, Collector<CdcEvent> out) throws IOException {
        Optional<TableEvent> event = Optional.empty();
        try {
            if (record.value() instanceof Struct value) {
                event = value.schema().field(Envelope.FieldName.OPERATION) == null
                        ? ofStatement(value)
                        : ofEnvelope(value);
            }
        } catch (PenstockException e) {
            throw new SuppressRestartsException(e);
        }
        event.ifPresent(out::collect);
    }

    @Override
    public TypeInformation<CdcEvent> getProducedType() {
        return EventSerializer.EVENTS;
    }

    private Optional<TableEvent> ofStatement(Struct value) throws IOException {
        return connector.truncatedBy(value, scope).flatMap(this::table).map(table -> truncate(table, value));
    }

    private Optional<TableEvent> ofEnvelope(Struct value) {
        Struct source = value.getStruct(Envelope.FieldName.SOURCE);
        String operation = value.getString(Envelope.FieldName.OPERATION);
        return table(connector.tableOf(source)).map(table -> switch (operation) {
            case "r" -> table.event(null, image(value, Envelope.FieldName.AFTER), false, null);
            case "c" -> table.event(null, image(value, Envelope.FieldName.AFTER), false, connector.originOf(source));
            case "u" ->
                table.event(
                        value.getStruct(Envelope.FieldName.BEFORE),
                        image(value, Envelope.FieldName.AFTER),
                        true,
                        connector.originOf(source));
            case "d" -> table.event(image(value, Envelope.FieldName.BEFORE), null, false, connector.originOf(source));
            case "t" -> truncate(table, value);
            default -> throw unreadable(source, "the operation " + operation);
        });
    }

    private TableEvent truncate(TableReader table, Struct value) {
        return new TableEvent(table.id(), null, null, connector.originOf(value.getStruct(Envelope.FieldName.SOURCE)));
    }

    private Struct image(Struct value, String which) {
        Struct image = value.getStruct(which);
        if (image == null) {
            throw unreadable(value.getStruct(Envelope.FieldName.SOURCE), "no " + which + " image");
        }
        return image;
    }

    private PenstockException unreadable(Struct source, String evidence) {
        return new PenstockException(
                ErrorCode.UNREADABLE_LOG,
                "Cannot follow %s: Flink CDC gave a change with %s. Use PenstockSource."
                        .formatted(connector.tableOf(source), evidence));
    }

    private Optional<TableReader> table(TableName name) {
        if (tables == null) {
            tables = scope.tables().stream()
                    .collect(Collectors.toMap(
                            table -> connector.canonical(table.name()), table -> new TableReader(table, connector)));
        }
        return Optional.ofNullable(tables.get(connector.canonical(name)));
    }
}
