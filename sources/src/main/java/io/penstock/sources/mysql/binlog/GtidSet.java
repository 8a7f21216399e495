package io.penstock.sources.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** MySQL's set of transactions. It is never modified. */
public final class GtidSet {
    public static final GtidSet EMPTY = new GtidSet(new TreeMap<>());

    private static final int TAGGED_FORMAT = 1;

    /** A range of numbers that includes both of its ends. */
    private record Range(long first, long last) {
        Range {
            if (last < first) {
                throw new IllegalArgumentException("Invalid GTID set: a range runs backwards");
            }
        }

        @Override
        public String toString() {
            return first == last ? String.valueOf(first) : first + "-" + last;
        }
    }

    // The key is a UUID, or a UUID and a tag. Each list is in order, with a gap between any two ranges.
    private final SortedMap<String, List<Range>> ranges;

    private GtidSet(SortedMap<String, List<Range>> ranges) {
        this.ranges = ranges;
    }

    /** Reads the server's own form. */
    public static GtidSet parse(String text) {
        SortedMap<String, List<Range>> ranges = new TreeMap<>();
        for (String group : text.replace("\n", "").toLowerCase(Locale.ROOT).split(",", -1)) {
            String[] parts = group.split(":", -1);
            if (parts.length == 1 && !text.isBlank()) {
                throw new IllegalArgumentException("Invalid GTID set: a server has no transactions");
            }
            String origin = parts[0];
            for (String part : Arrays.asList(parts).subList(1, parts.length)) {
                if (Character.isDigit(part.charAt(0))) {
                    String[] ends = part.split("-", -1);
                    add(ranges, origin, new Range(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])));
                } else {
                    origin = parts[0] + ":" + part;
                }
            }
        }
        return new GtidSet(ranges);
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public boolean contains(String origin, long number) {
        return covers(origin, new Range(number, number));
    }

    public boolean contains(GtidSet other) {
        return other.ranges.entrySet().stream()
                .allMatch(origin -> origin.getValue().stream().allMatch(range -> covers(origin.getKey(), range)));
    }

    /** Returns whether the two have no transaction in common. */
    public boolean isApartFrom(GtidSet other) {
        return ranges.entrySet().stream()
                .allMatch(origin -> origin.getValue().stream()
                        .allMatch(range -> other.ranges.getOrDefault(origin.getKey(), List.of()).stream()
                                .allMatch(theirs -> theirs.last() < range.first() || range.last() < theirs.first())));
    }

    public GtidSet union(GtidSet other) {
        SortedMap<String, List<Range>> both = new TreeMap<>(ranges);
        other.ranges.forEach((origin, list) -> list.forEach(range -> add(both, origin, range)));
        return new GtidSet(both);
    }

    public GtidSet plus(String origin, long number) {
        SortedMap<String, List<Range>> more = new TreeMap<>(ranges);
        add(more, origin, new Range(number, number));
        return new GtidSet(more);
    }

    /** Encodes the set for the dump command. Servers before 8.3 read only the form without tags. */
    byte[] encode() {
        boolean tagged = ranges.keySet().stream().anyMatch(origin -> origin.contains(":"));
        int most = Long.BYTES
                + ranges.values().stream()
                        .mapToInt(list -> 64 + 2 * Long.BYTES * list.size())
                        .sum();
        ByteBuffer out = ByteBuffer.allocate(most).order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(tagged ? (long) TAGGED_FORMAT << 56 | (long) ranges.size() << 8 | TAGGED_FORMAT : ranges.size());
        ranges.forEach((origin, list) -> {
            String[] parts = origin.split(":", -1);
            out.put(HexFormat.of().parseHex(parts[0].replace("-", "")));
            if (tagged) {
                byte[] tag = parts.length == 1 ? new byte[0] : parts[1].getBytes(UTF_8);
                out.put((byte) (tag.length << 1)).put(tag);
            }
            out.putLong(list.size());
            list.forEach(range -> out.putLong(range.first()).putLong(range.last() + 1));
        });
        return Arrays.copyOf(out.array(), out.position());
    }

    @Override
    public String toString() {
        return ranges.entrySet().stream()
                .map(origin -> origin.getValue().stream()
                        .map(Range::toString)
                        .collect(joining(":", origin.getKey() + ":", "")))
                .collect(joining(","));
    }

    private boolean covers(String origin, Range wanted) {
        for (Range range : ranges.getOrDefault(origin, List.of())) {
            if (range.first() <= wanted.first() && wanted.last() <= range.last()) {
                return true;
            }
        }
        return false;
    }

    private static void add(Map<String, List<Range>> ranges, String origin, Range added) {
        List<Range> result = new ArrayList<>();
        Range merged = added;
        int place = 0;
        for (Range range : ranges.getOrDefault(origin, List.of())) {
            if (range.last() < merged.first() - 1) {
                result.add(range);
                place++;
            } else if (range.first() - 1 > merged.last()) {
                result.add(range);
            } else {
                merged = new Range(Math.min(range.first(), merged.first()), Math.max(range.last(), merged.last()));
            }
        }
        result.add(place, merged);
        ranges.put(origin, result);
    }
}
