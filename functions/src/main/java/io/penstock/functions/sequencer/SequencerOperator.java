package io.penstock.functions.sequencer;

import io.penstock.model.memory.HeapShare;
import io.penstock.model.stream.Element;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the {@link Sequencer}. It has no state, because it is empty at every barrier. */
public final class SequencerOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1L;
    private static final long MAX_HEAP_BYTES = HeapShare.WAITING.bytes();

    private final int lanes;

    private transient Sequencer sequencer;
    private transient Consumer<Element> emit;

    /** The lanes are the scope function's parallelism, or zero if that is this operator's own. */
    public SequencerOperator(int lanes) {
        this.lanes = lanes;
    }

    @Override
    public void open() throws Exception {
        super.open();
        Path spillDirectory = getContainingTask()
                .getEnvironment()
                .getIOManager()
                .getSpillingDirectories()[0]
                .toPath();
        sequencer = new Sequencer(
                lanes > 0 ? lanes : getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
                spillDirectory,
                MAX_HEAP_BYTES);
        emit = element -> output.collect(new StreamRecord<>(element));
    }

    @Override
    public void processElement(StreamRecord<Element> record) {
        sequencer.accept(record.getValue(), emit);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        if (!sequencer.isEmpty()) {
            throw new IllegalStateException(
                    "Checkpoint " + checkpointId + " fell inside a transaction; it must be aligned");
        }
    }

    @Override
    public void close() throws Exception {
        if (sequencer != null) {
            sequencer.close();
        }
        super.close();
    }
}
