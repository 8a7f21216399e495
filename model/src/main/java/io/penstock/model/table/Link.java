package io.penstock.model.table;

import static java.util.stream.Collectors.joining;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One way in which rows of one table bring rows of another into a scope. It joins two rows if each of its pairs of columns is equal, and NULL equals nothing.
 *
 * @param from the table whose rows bring others
 * @param trusted a foreign key leads from {@code to} to {@code from}, so a value that is new to {@code from} has no older rows
 * @param unique no two rows of {@code to} have the same value
 */
public record Link(Kind kind, TableName from, TableName to, List<Pair> pairs, boolean trusted, boolean unique)
        implements Serializable {
    /** Which rows a link starts from, and what it makes of those that it joins. */
    public enum Kind {
        /** A row that belongs makes the joined rows belong, if they pass their filter. */
        FOLLOWS,
        /** Any row in the scope brings the joined rows in, whatever their filter says. They bring no followers. */
        REFERENCED_BY,
        /** A delete changes or deletes the joined rows, and the log does not say so. It brings no row, and the table that it starts from need not be in the scope. */
        CASCADES_DELETE,
        /** A delete cascades as for {@link #CASCADES_DELETE}, and an update gives the joined rows its new value. */
        CASCADES_UPDATE,
        /** A cascade from the joined row may itself be one that the log lacks. So the linker must know that row, though it is not delivered. */
        WATCHES;

        public boolean cascades() {
            return this == CASCADES_DELETE || this == CASCADES_UPDATE;
        }

        /** Returns whether it has a say in which rows are in the scope. */
        public boolean brings() {
            return this == FOLLOWS || this == REFERENCED_BY;
        }
    }

    /** What is still to be done to two cells, or to their canonical forms, before their bytes are compared. */
    public enum Form {
        BYTES,
        /** Zeros at the end of a fraction do not count. */
        NUMBER,
        /** Spaces at the end do not count. */
        PADDED;

        public byte[] apply(byte[] cell) {
            boolean isFraction = this == NUMBER && new String(cell, StandardCharsets.UTF_8).contains(".");
            int end = cell.length;
            while (end > 0 && (isFraction ? cell[end - 1] == '0' : this == PADDED && cell[end - 1] == ' ')) {
                end--;
            }
            return Arrays.copyOf(cell, isFraction && cell[end - 1] == '.' ? end - 1 : end);
        }
    }

    /** The source's SQL around a column or a value, which stands between each two of the parts. */
    public record Wrapper(List<String> parts) implements Serializable {
        public static final Wrapper NONE = new Wrapper("", "");

        public Wrapper {
            parts = List.copyOf(parts);
        }

        public Wrapper(String before, String after) {
            this(List.of(before, after));
        }

        /** Takes a function that puts its argument into SQL, any number of times. */
        public static Wrapper of(UnaryOperator<String> sql) {
            // No name can hold this character.
            return new Wrapper(List.of(sql.apply("\0").split("\0", -1)));
        }

        public String around(String sql) {
            return String.join(sql, parts);
        }
    }

    /**
     * One of two columns that are compared.
     *
     * @param compared makes the column, or a value of its type and collation, an operand of {@code =} with the other side's
     * @param canonical makes text of it that has the same bytes for equal values alone; null if the cell itself will do
     */
    public record Side(
            Column column, Wrapper compared, @Nullable Wrapper canonical) implements Serializable {
        public Side(Column column) {
            this(column, Wrapper.NONE, null);
        }
    }

    /** A column of each table. Either both sides have a canonical form, or neither. */
    public record Pair(Side from, Side to, Form form) implements Serializable {
        public Pair reversed() {
            return new Pair(to, from, form);
        }
    }

    public Link {
        pairs = List.copyOf(pairs);
    }

    public List<Side> fromSides() {
        return pairs.stream().map(Pair::from).toList();
    }

    public List<Side> toSides() {
        return pairs.stream().map(Pair::to).toList();
    }

    /** Returns whether it compares the same columns in the same order, from the other table. */
    public boolean isReverseOf(Link other) {
        return from.equals(other.to)
                && to.equals(other.from)
                && pairs.stream().map(Pair::reversed).toList().equals(other.pairs);
    }

    /** Words the link for people, as in {@code items follows orders (order_id = id)}. */
    @Override
    public String toString() {
        return "%s %s %s (%s)"
                .formatted(
                        to,
                        switch (kind) {
                            case FOLLOWS -> "follows";
                            case REFERENCED_BY, WATCHES -> "referenced by";
                            case CASCADES_DELETE, CASCADES_UPDATE -> "cascades from";
                        },
                        from,
                        pairs.stream()
                                .map(pair -> pair.to().column().name() + " = "
                                        + pair.from().column().name())
                                .collect(joining(", ")));
    }

    /** The digest changes with all that decides which rows the link brings, and how they are found. */
    String digest(UnaryOperator<TableName> storedNames) {
        List<String> parts = new ArrayList<>(List.of(
                kind.name(),
                storedNames.apply(from).toString(),
                storedNames.apply(to).toString(),
                trusted + " " + unique));
        for (Pair pair : pairs) {
            parts.add(pair.form().name());
            for (Side side : List.of(pair.from(), pair.to())) {
                parts.add(side.compared().around(side.column().name()));
                parts.add(Objects.requireNonNullElse(side.canonical(), Wrapper.NONE)
                        .around(""));
            }
        }
        return Digest.hex(parts);
    }
}
