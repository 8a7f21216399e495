package io.penstock.sinks.stream.event;

import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.Optional;

/**
 * What events say of the database that they come from.
 *
 * @param connector Debezium's name for the engine
 * @param name the topics' prefix, or else the pipeline's name
 * @param hasSchemas false where an engine's schemas are its databases
 */
public record EventSource(String connector, String name, String database, boolean hasSchemas, Arrays arrays)
        implements Serializable {
    /** Knows the engine's array types. */
    public interface Arrays extends Serializable {
        /** Returns empty unless the type is an array whose text has commas between its elements. */
        Optional<PortableType> elementOf(String type);
    }

    /** Returns the table's name in events and topics. It always has a schema. */
    public TableName nameOf(TableName onTarget) {
        return onTarget.qualified(database);
    }
}
