package io.penstock.tests.stream;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;

/** An upsert sink of one subtask, whose rows a test can see. They roll back with the job, as a transactional sink's would. */
public abstract class Kept<T> implements SinkFunction<T>, CheckpointedFunction {
    private static final Map<String, Map<String, String>> ROWS = new ConcurrentHashMap<>();
    private static final Set<String> DOOMED = ConcurrentHashMap.newKeySet();

    private static final Map<String, Set<String>> TOUCHED = new ConcurrentHashMap<>();

    private final String id;
    private transient ListState<Map<String, String>> state;

    protected Kept(String id) {
        this.id = id;
    }

    public static List<String> rows(String id) {
        return ROWS.getOrDefault(id, Map.of()).values().stream().sorted().toList();
    }

    /** The keys that have been written or deleted since the sink last started. */
    public static Set<String> touched(String id) {
        return Set.copyOf(TOUCHED.get(id));
    }

    /** Makes the sink fail at its next row, once. */
    public static void doom(String id) {
        DOOMED.add(id);
    }

    public static boolean isDoomed(String id) {
        return DOOMED.contains(id);
    }

    /** As {@link UserJob#ask} prints a source's row. */
    public static String print(Stream<?> values) {
        return values.map(value -> value instanceof BigDecimal number
                        ? number.toPlainString()
                        : value instanceof byte[] bytes
                                ? HexFormat.of().formatHex(bytes)
                                : Objects.toString(value, "NULL"))
                .collect(joining("|"));
    }

    /** A null row deletes. Returns the row that was there. */
    protected String put(String key, String row) {
        if (DOOMED.remove(id)) {
            throw new IllegalStateException("The test fails this sink");
        }
        TOUCHED.get(id).add(key);
        return row == null ? ROWS.get(id).remove(key) : ROWS.get(id).put(key, row);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("rows", Types.MAP(Types.STRING, Types.STRING)));
        Map<String, String> rows = new ConcurrentHashMap<>();
        state.get().forEach(rows::putAll);
        TOUCHED.put(id, ConcurrentHashMap.newKeySet());
        ROWS.put(id, rows);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        state.update(List.of(new HashMap<>(ROWS.get(id))));
    }
}
