package io.penstock.sources.vitess.vstream;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.util.Map;

/**
 * What a stream is opened with. Nothing of it can be changed afterwards, so every table is filtered from its first event.
 *
 * @param from by shard
 * @param rules a SELECT for each table
 */
public record StreamRequest(String keyspace, int tabletType, Map<String, GtidSet> from, Map<String, String> rules) {
    public static final String GTID_PREFIX = "MySQL56/";

    private static final int HEARTBEAT_SECONDS = 1;
    private static final Map<String, String> NO_TABLE = Map.of("/^$", "");

    byte[] bytes() {
        UnknownFieldSet.Builder vgtid = UnknownFieldSet.newBuilder();
        from.forEach((shard, gtids) -> vgtid.mergeLengthDelimitedField(1, texts(keyspace, shard, GTID_PREFIX + gtids)));
        UnknownFieldSet.Builder filter = UnknownFieldSet.newBuilder();
        (rules.isEmpty() ? NO_TABLE : rules)
                .forEach((table, select) -> filter.mergeLengthDelimitedField(1, texts(table, select)));
        return UnknownFieldSet.newBuilder()
                .mergeVarintField(2, tabletType)
                .mergeLengthDelimitedField(3, vgtid.build().toByteString())
                .mergeLengthDelimitedField(4, filter.build().toByteString())
                .mergeLengthDelimitedField(
                        5,
                        UnknownFieldSet.newBuilder()
                                .mergeVarintField(2, HEARTBEAT_SECONDS)
                                .build()
                                .toByteString())
                .build()
                .toByteArray();
    }

    /** Returns a message whose fields, from the first on, are these. */
    private static ByteString texts(String... values) {
        UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
        for (int index = 0; index < values.length; index++) {
            message.mergeLengthDelimitedField(index + 1, ByteString.copyFromUtf8(values[index]));
        }
        return message.build().toByteString();
    }
}
