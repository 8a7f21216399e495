package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import java.util.HexFormat;

/**
 * Ends the first half of an XA transaction, or all of one that commits in one phase.
 *
 * @param id as {@link #idOf} gives it
 */
public record XaPrepareEvent(boolean onePhase, String id) {
    public static XaPrepareEvent of(Event event) {
        Bytes body = event.body();
        boolean onePhase = body.u8() != 0;
        long format = body.unsigned(4);
        int globalLength = (int) body.unsigned(4);
        int branchLength = (int) body.unsigned(4);
        return new XaPrepareEvent(onePhase, idOf(body.take(globalLength), body.take(branchLength), format));
    }

    /** Spells the id as XA COMMIT takes it. */
    public static String idOf(byte[] global, byte[] branch, long format) {
        return "X'%s',X'%s',%d"
                .formatted(HexFormat.of().formatHex(global), HexFormat.of().formatHex(branch), format & 0xFFFF_FFFFL);
    }
}
