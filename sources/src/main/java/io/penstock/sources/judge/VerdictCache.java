package io.penstock.sources.judge;

import io.penstock.model.filter.Verdict;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The source's verdicts on the values that it was asked about most recently. */
final class VerdictCache {
    private static final long MAX_HEAP_BYTES = HeapShare.VERDICTS.bytes();
    private static final long MAX_ENTRY_BYTES = 8L << 10;
    private static final int ENTRY_OVERHEAD_BYTES = 96;

    /** @param inputs the cells that the table's filter reads */
    record Question(TablePlan table, Row inputs) {
        long heapBytes() {
            return ENTRY_OVERHEAD_BYTES + inputs.heapBytes();
        }
    }

    private final Map<Question, Verdict> verdicts = new LinkedHashMap<>(16, 0.75f, true);
    private long heapBytes;

    @Nullable
    Verdict get(Question question) {
        return verdicts.get(question);
    }

    void put(Question question, Verdict verdict) {
        if (question.heapBytes() <= MAX_ENTRY_BYTES && verdicts.put(question, verdict) == null) {
            heapBytes += question.heapBytes();
        }
        for (Iterator<Question> oldest = verdicts.keySet().iterator(); heapBytes > MAX_HEAP_BYTES; oldest.remove()) {
            heapBytes -= oldest.next().heapBytes();
        }
    }
}
