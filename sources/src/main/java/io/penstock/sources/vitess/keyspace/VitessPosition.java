package io.penstock.sources.vitess.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Each shard's GTIDs. It keeps the shards that a reshard has retired, so that it still contains their transactions, and it
 * only ever grows, so that the order in which shards interleave does not matter.
 */
public record VitessPosition(SortedMap<String, GtidSet> byShard) implements Position {
    public static final VitessPosition NONE = new VitessPosition(Collections.emptySortedMap());

    private static final String FORMAT = "vgtid-v1:";

    static VitessPosition of(String shard, GtidSet gtids) {
        return new VitessPosition(new TreeMap<>(Map.of(shard, gtids)));
    }

    /** A transaction's mark is the position of its own shard just after it. */
    public static VitessPosition of(Transaction transaction) {
        return parse(new String(transaction.mark(), UTF_8));
    }

    public static VitessPosition parse(String text) {
        try {
            if (!text.startsWith(FORMAT)) {
                throw new IllegalArgumentException("Unknown format");
            }
            SortedMap<String, GtidSet> byShard = new TreeMap<>();
            for (String shard : text.length() == FORMAT.length()
                    ? new String[0]
                    : text.substring(FORMAT.length()).split(";", -1)) {
                int end = shard.indexOf('=');
                byShard.put(shard.substring(0, end), GtidSet.parse(shard.substring(end + 1)));
            }
            return new VitessPosition(byShard);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Refusals.unreadablePosition(text, "Vitess");
        }
    }

    public static PenstockException lost(Endpoint source, String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot follow the stream of %s: %s. %s".formatted(source, evidence, PenstockException.START_OVER));
    }

    public GtidSet on(String shard) {
        return byShard.getOrDefault(shard, GtidSet.EMPTY);
    }

    public byte[] mark() {
        return text().getBytes(UTF_8);
    }

    @Override
    public boolean contains(Transaction transaction) {
        return contains(of(transaction));
    }

    @Override
    public boolean contains(Position other) {
        return other instanceof VitessPosition that
                && that.byShard.entrySet().stream()
                        .allMatch(shard -> on(shard.getKey()).contains(shard.getValue()));
    }

    @Override
    public VitessPosition plus(Transaction transaction) {
        return union(of(transaction));
    }

    @Override
    public VitessPosition union(Position other) {
        SortedMap<String, GtidSet> both = new TreeMap<>(byShard);
        ((VitessPosition) other).byShard.forEach((shard, gtids) -> both.merge(shard, gtids, GtidSet::union));
        return new VitessPosition(both);
    }

    @Override
    public String text() {
        return byShard.entrySet().stream()
                .map(shard -> shard.getKey() + "=" + shard.getValue())
                .collect(joining(";", FORMAT, ""));
    }
}
