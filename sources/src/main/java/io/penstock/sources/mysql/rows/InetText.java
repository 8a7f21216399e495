package io.penstock.sources.mysql.rows;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Addresses as MariaDB prints them. Java does not shorten IPv6, and turns a mapped address into IPv4. */
final class InetText {
    private static final int GROUPS = 8;

    private InetText() {}

    static String of(byte[] address) {
        if (address.length == 4) {
            return dotted(address, 0);
        }
        int[] groups = IntStream.range(0, GROUPS)
                .map(index -> ByteBuffer.wrap(address).getChar(2 * index))
                .toArray();
        // The first of the longest runs of zeros is left out, even a run of one.
        int gap = 0;
        int gapLength = 0;
        int run = 0;
        for (int index = 0; index < GROUPS; index++) {
            run = groups[index] == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gap = index + 1 - run;
            }
        }
        if (gap == 0 && (gapLength == 6 || (gapLength == 5 && groups[5] == 0xFFFF))) {
            return (gapLength == 6 ? "::" : "::ffff:") + dotted(address, 12);
        }
        return gapLength == 0
                ? hex(groups, 0, GROUPS)
                : hex(groups, 0, gap) + "::" + hex(groups, gap + gapLength, GROUPS);
    }

    private static String dotted(byte[] address, int from) {
        return IntStream.range(from, from + 4)
                .mapToObj(index -> String.valueOf(address[index] & 0xFF))
                .collect(joining("."));
    }

    private static String hex(int[] groups, int from, int to) {
        return Arrays.stream(groups, from, to).mapToObj(Integer::toHexString).collect(joining(":"));
    }
}
