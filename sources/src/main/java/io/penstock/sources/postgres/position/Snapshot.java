package io.penstock.sources.postgres.position;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Which transactions a snapshot sees. The log gives the low 32 bits of an id, which wrap around. */
record Snapshot(int nextXid, Set<Integer> running) {
    /** Reads {@code xmin:xmax:xip,xip,…}. */
    static Snapshot parse(String text) {
        String[] parts = text.split(":", -1);
        return new Snapshot(
                (int) Long.parseLong(parts[1]),
                Arrays.stream(parts[2].split(",", -1))
                        .filter(xid -> !xid.isEmpty())
                        .map(xid -> (int) Long.parseLong(xid))
                        .collect(Collectors.toUnmodifiableSet()));
    }

    /** The transaction must be known to have committed. */
    boolean sees(int xid) {
        return xid - nextXid < 0 && !running.contains(xid);
    }
}
