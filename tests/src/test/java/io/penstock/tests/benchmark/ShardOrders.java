package io.penstock.tests.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import java.util.stream.LongStream;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/** One shard's part of the workload. It inserts only its own keys, so the other statements find only those. */
final class ShardOrders extends MysqlOrders {
    private static final XXHash64 XXHASH = XXHashFactory.safeInstance().hash64();

    private final String shard;

    ShardOrders(Database mysqld, String shard, Size size) {
        super(mysqld, size);
        this.shard = shard;
    }

    @Override
    String ids(long first, long last) {
        return LongStream.rangeClosed(first, last)
                .mapToObj(String::valueOf)
                .filter(id -> shardOf(id).equals(shard))
                .collect(joining(
                        ",", "SELECT id FROM json_table('[", "]', '$[*]' COLUMNS (id decimal(18) PATH '$')) j"));
    }

    /** Vitess hashes the key's text, and the hash's lowest byte comes first. */
    private static String shardOf(String id) {
        return (XXHASH.hash(id.getBytes(US_ASCII), 0, id.length(), 0) & 0x80) == 0 ? "-80" : "80-";
    }
}
