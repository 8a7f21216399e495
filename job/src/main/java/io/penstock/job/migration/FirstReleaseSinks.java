package io.penstock.job.migration;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.model.codec.Binary;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.Element;
import io.penstock.sinks.backup.BackupDestination;
import io.penstock.sinks.destination.DestinationState;
import io.penstock.sinks.dispatch.CopyCheckpoint;
import io.penstock.sinks.target.TargetDestination;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Flink restores a checkpoint only into a graph that has an operator for each of its states. So each of the first release's four sink operators has a stand-in, which
 * sends its state on to today's as notes, ahead of all else, and keeps none.
 */
public final class FirstReleaseSinks extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1;
    private static final JsonMapper JSON = new JsonMapper();

    private enum Former {
        TARGET("penstock-target", "seen-progress", true),
        BACKUP_COPY("penstock-backup-copy", "backup-copy", true),
        BACKUP("penstock-backup", "backup", false),
        SCOPES("penstock-scopes", "sinks-v1", false);

        private final String uid;
        private final String stateName;
        private final boolean union;

        Former(String uid, String stateName, boolean union) {
            this.uid = uid;
            this.stateName = stateName;
            this.union = union;
        }
    }

    /** What one subtask saw of a target. Only the one that applied the log has a position. */
    private record SeenProgress(
            String lineage, long copiedRows, @Nullable String position) {
        static SeenProgress read(byte[] bytes) throws IOException {
            return Binary.fromBytes(bytes, in -> {
                in.readByte();
                return new SeenProgress(Binary.readText(in), in.readLong(), Binary.readOptional(Binary::readText, in));
            });
        }

        SeenProgress merge(SeenProgress other) {
            return new SeenProgress(
                    lineage, Math.max(copiedRows, other.copiedRows), position != null ? position : other.position);
        }

        DestinationState upgraded() {
            return new DestinationState(copiedRows, position, 0, new byte[0]);
        }
    }

    private final Former former;
    private final List<ScopeId> scopes;
    private transient List<byte[]> restored;

    private FirstReleaseSinks(Former former, List<ScopeId> scopes) {
        this.former = former;
        this.scopes = scopes;
    }

    /** The stand-ins come before today's sinks. */
    public static DataStream<Element> standIn(DataStream<Element> writes, List<ScopeId> scopes) {
        DataStream<Element> stream = writes;
        for (Former former : Former.values()) {
            stream = stream.transform("Upgrade", writes.getType(), new FirstReleaseSinks(former, scopes))
                    .uid(former.uid);
        }
        return stream;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        restored = new ArrayList<>();
        if (context.getOperatorStateStore().getRegisteredStateNames().contains(former.stateName)) {
            ListStateDescriptor<byte[]> descriptor =
                    new ListStateDescriptor<>(former.stateName, BytePrimitiveArraySerializer.INSTANCE);
            ListState<byte[]> state = former.union
                    ? context.getOperatorStateStore().getUnionListState(descriptor)
                    : context.getOperatorStateStore().getListState(descriptor);
            state.get().forEach(restored::add);
            state.clear();
        }
    }

    /** The operators that follow have been opened by now. */
    @Override
    public void open() throws Exception {
        super.open();
        if (restored.isEmpty()) {
            return;
        }
        switch (former) {
            case TARGET -> sendTarget();
            case BACKUP_COPY ->
                sendCopy(new CopyCheckpoint(
                        JSON.readTree(restored.get(0)).required("lineage").asText(), Map.of()));
            case BACKUP -> send(ScopeId.UNNAMED, BackupDestination.KIND, backup(restored.get(0)));
            case SCOPES -> {
                for (byte[] bytes : restored) {
                    sendOneOfSeveral(new DataInputStream(new ByteArrayInputStream(bytes)));
                }
            }
        }
    }

    @Override
    public void processElement(StreamRecord<Element> record) {
        output.collect(record);
    }

    private void sendTarget() throws IOException {
        SeenProgress seen = SeenProgress.read(restored.get(0));
        for (byte[] bytes : restored) {
            seen = seen.merge(SeenProgress.read(bytes));
        }
        sendCopy(new CopyCheckpoint(
                seen.lineage(),
                Map.of(CopyCheckpoint.keyOf(ScopeId.UNNAMED, TargetDestination.KIND), seen.copiedRows())));
        if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
            send(ScopeId.UNNAMED, TargetDestination.KIND, seen.upgraded());
        }
    }

    /** The destination's name has the form "target shop.eu". */
    private void sendOneOfSeveral(DataInput in) throws IOException {
        String[] name = Binary.readText(in).split(" ", 2);
        byte[] state = Binary.readBytes(in);
        send(
                ScopeId.of(name[1]),
                name[0],
                name[0].equals(TargetDestination.KIND)
                        ? SeenProgress.read(state).upgraded()
                        : backup(state));
    }

    /** Format 2 adds the commits that the open window holds back. */
    private static DestinationState backup(byte[] bytes) throws IOException {
        ObjectNode state = (ObjectNode) JSON.readTree(bytes);
        if (state.get("draft") instanceof ObjectNode draft) {
            draft.putIfAbsent("unconfirmed", draft.arrayNode());
        }
        return new DestinationState(0, null, 0, JSON.writeValueAsBytes(state.put("format", 2)));
    }

    private void sendCopy(CopyCheckpoint state) throws IOException {
        output.collect(
                new StreamRecord<>(new Element.Note(0, "", Element.Note.Subject.UPGRADED_COPY_STATE, state.toBytes())));
    }

    private void send(ScopeId scope, String kind, DestinationState state) throws IOException {
        if (scopes.contains(scope)) {
            output.collect(new StreamRecord<>(new Element.Note(
                    scopes.indexOf(scope),
                    kind,
                    Element.Note.Subject.UPGRADED_LOG_STATE,
                    Binary.toBytes(state, DestinationState::write))));
        }
    }
}
