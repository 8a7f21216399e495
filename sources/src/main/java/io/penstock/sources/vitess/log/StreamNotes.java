package io.penstock.sources.vitess.log;

import io.penstock.model.codec.Binary;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a checkpoint holds beside the position. Together they are the whole VGTID.
 *
 * @param shards those that the stream was reading
 */
public record StreamNotes(String keyspace, List<String> shards, List<Cascade> cascades, List<Rollout> rollouts) {
    private static final String FORMAT = "vitess-v4:";
    private static final String WITHOUT_ROLLOUTS = "vitess-v3:";
    private static final String WITHOUT_KEYS = "vitess-v2:";

    public static StreamNotes parse(String text) {
        String format = Stream.of(WITHOUT_KEYS, WITHOUT_ROLLOUTS)
                .filter(text::startsWith)
                .findFirst()
                .orElse(FORMAT);
        // Older notes end in the new columns that some shard lacked. Their tables are copied again when the stream
        // shows that.
        boolean older = !format.equals(FORMAT);
        return Binary.fromText(
                format,
                text,
                "a Vitess source",
                in -> new StreamNotes(
                        Binary.readText(in),
                        Binary.readList(Binary::readText, in),
                        Binary.readList(format.equals(WITHOUT_KEYS) ? Cascade::readWithoutKey : Cascade::read, in),
                        older ? List.of() : Binary.readList(Rollout::read, in)));
    }

    public String text() {
        return Binary.toText(FORMAT, this, (notes, out) -> {
            Binary.writeText(keyspace, out);
            Binary.writeList(shards, Binary::writeText, out);
            Binary.writeList(cascades, Cascade::write, out);
            Binary.writeList(rollouts, Rollout::write, out);
        });
    }
}
