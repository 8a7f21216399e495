package io.penstock.sinks.backup.window;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.backup.write.Unstored;
import java.io.IOException;
import java.util.List;

/**
 * The open window, as a checkpoint holds it.
 *
 * @param manifest all of it so far; the files that it lists are stored, and its parent is the window that the checkpoint saw
 * @param firstAdvanceMillis when it first held anything, by this machine's clock; zero if it holds nothing
 * @param endIsRecorded whether its last commit is at its end
 * @param unstored its changes and commits that are in no file yet
 * @param unconfirmed its last commits, which follow those
 * @param recopied the labels of its {@link Recopies}
 */
public record Draft(
        Manifest manifest,
        long firstAdvanceMillis,
        boolean endIsRecorded,
        Unstored unstored,
        List<StoredCommit> unconfirmed,
        List<String> recopied) {
    private record Fields(
            Manifest manifest,
            long firstAdvanceMillis,
            boolean endIsRecorded,
            Unstored unstored,
            List<StoredCommit> unconfirmed,
            List<String> recopied) {}

    /** Older checkpoints lack two of the fields. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Draft read(ObjectNode stored) throws IOException {
        stored.putIfAbsent("recopied", stored.arrayNode());
        stored.putIfAbsent("unstored", Json.tree(Unstored.NOTHING));
        Fields draft = Json.read(Json.write(stored), Fields.class);
        return new Draft(
                draft.manifest(),
                draft.firstAdvanceMillis(),
                draft.endIsRecorded(),
                draft.unstored(),
                draft.unconfirmed(),
                draft.recopied());
    }
}
