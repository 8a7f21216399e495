package io.penstock.sources.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.sources.engine.common.Refusals;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a chain. The source's own positions are not used, so that nothing here depends on its engine.
 *
 * @param commit how many of the window's commits it contains; {@link #WHOLE} from the last on
 * @param hash of the window's manifest, which a later start checks; empty for a horizon
 */
record ChainPosition(long window, long commit, String hash) implements Position {
    static final long WHOLE = Long.MAX_VALUE;

    private static final String FORMAT = "backup-v1:";
    private static final Pattern TEXT = Pattern.compile(FORMAT + "(\\d{1,18}):(\\d{1,18}|end):([0-9a-f]*)");

    static ChainPosition parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw Refusals.unreadablePosition(text, "backup's");
        }
        return new ChainPosition(
                Long.parseLong(parts.group(1)),
                parts.group(2).equals("end") ? WHOLE : Long.parseLong(parts.group(2)),
                parts.group(3));
    }

    static ChainPosition of(RestorePoint point) {
        return new ChainPosition(point.window(), point.closesWindow() ? WHOLE : point.commit(), "");
    }

    /** Returns the window or the compaction that it is in. */
    Link findIn(Backup backup) {
        Link plain = backup.window(window);
        Link found =
                plain.hash().equals(hash) ? plain : backup.compaction(window).orElse(plain);
        if (!found.hash().equals(hash)) {
            throw lost(backup, "its window %d is not the one that was applied".formatted(window));
        }
        return found;
    }

    PenstockException lost(Backup backup, String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot go on from window %d of the backup in %s: %s. Start over from what the backup has now."
                        .formatted(window, backup.location(), evidence));
    }

    /** Returns the position that every later commit contains. */
    ChainPosition next() {
        return commit == WHOLE ? new ChainPosition(window + 1, 1, "") : new ChainPosition(window, commit + 1, "");
    }

    byte[] mark() {
        return ByteBuffer.wrap(new byte[2 * Long.BYTES + hash.length()])
                .putLong(window)
                .putLong(commit)
                .put(hash.getBytes(UTF_8))
                .array();
    }

    @Override
    public boolean contains(Transaction transaction) {
        ByteBuffer mark = ByteBuffer.wrap(transaction.mark());
        return reaches(mark.getLong(), mark.getLong());
    }

    @Override
    public boolean contains(Position other) {
        return other instanceof ChainPosition that && reaches(that.window, that.commit);
    }

    @Override
    public Position plus(Transaction transaction) {
        ByteBuffer mark = ByteBuffer.wrap(transaction.mark());
        return contains(transaction)
                ? this
                : new ChainPosition(
                        mark.getLong(),
                        mark.getLong(),
                        new String(transaction.mark(), mark.position(), mark.remaining(), UTF_8));
    }

    @Override
    public String text() {
        return FORMAT + window + ":" + (commit == WHOLE ? "end" : commit) + ":" + hash;
    }

    private boolean reaches(long otherWindow, long otherCommit) {
        return window > otherWindow || (window == otherWindow && commit >= otherCommit);
    }
}
