package io.penstock.sources.mysql.shared.position;

import static java.util.stream.Collectors.joining;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.util.SortedMap;
import java.util.TreeMap;

/** A place in the binlog. A pipeline keeps the kind that its source had when it began. */
public sealed interface MysqlPosition extends Position {
    static MysqlPosition parse(String text) {
        String[] parts = text.split(":", 2);
        try {
            MysqlPosition position = switch (parts[0]) {
                case InFile.FORMAT -> InFile.parse(parts[1]);
                case Gtids.FORMAT -> new Gtids(GtidSet.parse(parts[1]));
                case Domains.FORMAT -> Domains.parse(parts[1]);
                default -> throw new IllegalArgumentException("Unknown format");
            };
            if (!position.text().equals(text)) {
                throw new IllegalArgumentException("Not as it was written");
            }
            return position;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Refusals.unreadablePosition(text, "MySQL");
        }
    }

    static PenstockException lost(Endpoint source, String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot follow the binlog of %s: %s. %s".formatted(source, evidence, PenstockException.START_OVER));
    }

    boolean contains(TransactionMark mark);

    MysqlPosition plus(TransactionMark mark);

    @Override
    default boolean contains(Transaction transaction) {
        return contains(TransactionMark.of(transaction));
    }

    @Override
    default Position plus(Transaction transaction) {
        return plus(TransactionMark.of(transaction));
    }

    /** A position of MySQL without GTIDs. It means something on its own server only. */
    record InFile(String server, long file, long offset) implements MysqlPosition {
        static final String FORMAT = "binlog-v1";

        static InFile parse(String text) {
            String[] parts = text.split(":", -1);
            return new InFile(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]));
        }

        @Override
        public boolean contains(TransactionMark mark) {
            return reaches(mark.file(), mark.offset());
        }

        @Override
        public boolean contains(Position other) {
            return other instanceof InFile that && server.equals(that.server) && reaches(that.file, that.offset);
        }

        @Override
        public boolean endsBefore(Transaction next) {
            return !contains(next);
        }

        @Override
        public InFile plus(TransactionMark mark) {
            return contains(mark) ? this : new InFile(server, mark.file(), mark.offset());
        }

        @Override
        public String text() {
            return FORMAT + ":" + server + ":" + file + ":" + offset;
        }

        private boolean reaches(long otherFile, long otherOffset) {
            return file > otherFile || (file == otherFile && offset >= otherOffset);
        }
    }

    /** A position of MySQL with GTIDs. */
    record Gtids(GtidSet set) implements MysqlPosition {
        static final String FORMAT = "gtid-v1";

        @Override
        public boolean contains(TransactionMark mark) {
            return mark.origin().isEmpty()
                    || (mark.number() == 0
                            ? set.contains(GtidSet.parse(mark.origin()))
                            : set.contains(mark.origin(), mark.number()));
        }

        @Override
        public boolean contains(Position other) {
            return other instanceof Gtids that && set.contains(that.set);
        }

        @Override
        public Gtids plus(TransactionMark mark) {
            if (contains(mark)) {
                return this;
            }
            return new Gtids(
                    mark.number() == 0
                            ? set.union(GtidSet.parse(mark.origin()))
                            : set.plus(mark.origin(), mark.number()));
        }

        @Override
        public Position union(Position other) {
            return other instanceof Gtids that ? new Gtids(set.union(that.set)) : MysqlPosition.super.union(other);
        }

        @Override
        public String text() {
            return FORMAT + ":" + set;
        }
    }

    /** A position of MariaDB: the last GTID of each domain, within which numbers only rise. */
    record Domains(SortedMap<String, Last> byDomain) implements MysqlPosition {
        public static final String FORMAT = "mariadb-v1";

        /** A GTID, whose origin is its domain and its server. */
        public record Last(String origin, long number) {}

        /** Reads the server's own form. */
        public static Domains parse(String text) {
            SortedMap<String, Last> byDomain = new TreeMap<>();
            for (String gtid : text.isEmpty() ? new String[0] : text.split(",", -1)) {
                int dash = gtid.lastIndexOf('-');
                byDomain.put(
                        domainOf(gtid),
                        new Last(gtid.substring(0, dash), Long.parseUnsignedLong(gtid.substring(dash + 1))));
            }
            return new Domains(byDomain);
        }

        @Override
        public boolean contains(TransactionMark mark) {
            return mark.origin().isEmpty() || reaches(new Last(mark.origin(), mark.number()));
        }

        @Override
        public boolean contains(Position other) {
            return other instanceof Domains that
                    && that.byDomain.values().stream().allMatch(this::reaches);
        }

        @Override
        public Domains plus(TransactionMark mark) {
            if (contains(mark)) {
                return this;
            }
            SortedMap<String, Last> more = new TreeMap<>(byDomain);
            more.put(domainOf(mark.origin()), new Last(mark.origin(), mark.number()));
            return new Domains(more);
        }

        @Override
        public Position union(Position other) {
            if (!(other instanceof Domains that)) {
                return MysqlPosition.super.union(other);
            }
            SortedMap<String, Last> both = new TreeMap<>(byDomain);
            that.byDomain.forEach((domain, last) -> {
                if (!reaches(last)) {
                    both.put(domain, last);
                }
            });
            return new Domains(both);
        }

        @Override
        public String text() {
            return FORMAT + ":" + gtids();
        }

        /** Returns whether no number is left out between here and that transaction. */
        public boolean isFollowedBy(TransactionMark next) {
            Last last = byDomain.get(domainOf(next.origin()));
            return next.number() == (last == null ? 0 : last.number()) + 1;
        }

        public String gtids() {
            return byDomain.values().stream()
                    .map(last -> last.origin() + "-" + Long.toUnsignedString(last.number()))
                    .collect(joining(","));
        }

        private boolean reaches(Last other) {
            Last last = byDomain.get(domainOf(other.origin()));
            return last != null && Long.compareUnsigned(last.number(), other.number()) >= 0;
        }

        private static String domainOf(String gtid) {
            return gtid.substring(0, gtid.indexOf('-'));
        }
    }
}
