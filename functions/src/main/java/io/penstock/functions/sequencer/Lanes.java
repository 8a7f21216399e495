package io.penstock.functions.sequencer;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Keyed;
import io.penstock.model.stream.Element.Marker;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Which keyed subtask, or lane, an element passes through. Rows go by their key, markers and horizons to theirs, and the rest to the first. */
public final class Lanes implements KeySelector<Element, RowKey> {
    /** The number of key groups. It is part of every checkpoint, and must never change. */
    public static final int MAX_PARALLELISM = 128;

    private static final long serialVersionUID = 1L;
    private static final RowKey[] KEY_OF_GROUP = findKeyOfEachGroup();

    @Override
    public RowKey getKey(Element element) {
        if (element instanceof Keyed keyed) {
            return keyed.key();
        }
        if (element instanceof Marker marker) {
            return KEY_OF_GROUP[
                    KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                                    MAX_PARALLELISM, marker.lanes(), marker.lane())
                            .getStartKeyGroup()];
        }
        return KEY_OF_GROUP[0];
    }

    public static int of(Element element, int lanes) {
        if (element instanceof Keyed keyed) {
            return KeyGroupRangeAssignment.assignKeyToParallelOperator(keyed.key(), MAX_PARALLELISM, lanes);
        } else if (element instanceof Element.Horizon horizon) {
            return horizon.lane();
        }
        return element instanceof Marker marker ? marker.lane() : 0;
    }

    public static int groupOfHash(int hashCode) {
        return KeyGroupRangeAssignment.computeKeyGroupForKeyHash(hashCode, MAX_PARALLELISM);
    }

    public static void requireAsMarked(Marker marker, RuntimeContext keyedOperator) {
        if (marker.lanes() != keyedOperator.getTaskInfo().getNumberOfParallelSubtasks()) {
            throw new SuppressRestartsException(
                    new PenstockException(
                            ErrorCode.BAD_PIPELINE_FILE,
                            "Cannot run: the source and the operator after it differ in parallelism. Set the parallelism only with parallelism.default."));
        }
    }

    private static RowKey[] findKeyOfEachGroup() {
        Map<Integer, RowKey> keys = new TreeMap<>();
        for (long candidate = 0; keys.size() < MAX_PARALLELISM; candidate++) {
            RowKey key = new RowKey(candidate, new byte[0]);
            keys.putIfAbsent(KeyGroupRangeAssignment.assignToKeyGroup(key, MAX_PARALLELISM), key);
        }
        return keys.values().toArray(RowKey[]::new);
    }
}
