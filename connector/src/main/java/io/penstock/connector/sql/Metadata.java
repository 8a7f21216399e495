package io.penstock.connector.sql;

import io.penstock.api.ScopedChange;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The metadata columns. */
enum Metadata {
    MOVE("move"),
    COMMIT_TIME("commit-time"),
    POSITION("position");

    private final String key;

    Metadata(String key) {
        this.key = key;
    }

    static Map<String, DataType> types() {
        Map<String, DataType> types = new LinkedHashMap<>();
        for (Metadata column : values()) {
            types.put(column.key, column == COMMIT_TIME ? DataTypes.TIMESTAMP_LTZ(3) : DataTypes.STRING());
        }
        return types;
    }

    static Metadata named(String key) {
        return Arrays.stream(values())
                .filter(column -> column.key.equals(key))
                .findFirst()
                .orElseThrow();
    }

    @Nullable
    Object of(ScopedChange change) {
        Instant time = change.commitTime();
        return switch (this) {
            case MOVE -> StringData.fromString(change.kind().name().toLowerCase(Locale.ROOT));
            case COMMIT_TIME -> time == null ? null : TimestampData.fromInstant(time);
            case POSITION -> StringData.fromString(change.position());
        };
    }
}
