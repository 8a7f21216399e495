package io.penstock.api;

import java.time.Instant;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** What happened to one row of a scope. Changes are immutable, and may be kept in Flink's state. */
@PublicEvolving
public interface ScopedChange {
    /** Every kind but {@link #OUT} has the whole row. */
    @PublicEvolving
    enum Kind {
        /** The copy found the row. */
        COPY,
        /** The row was inserted, or updated into the filter. */
        IN,
        /** The row was updated, and still matches. */
        STAY,
        /** The row was deleted, truncated, or updated out of the filter. Only its key is known. */
        OUT
    }

    /** Returns the table's name, as in {@code public.orders}. A table of the database in a MySQL or Vitess URL has no prefix. */
    String table();

    Kind kind();

    /** Returns the source's own text for each column of the key, in the key's order. */
    Map<String, String> key();

    /** Returns the source's own text for each column, in the table's order, or null for NULL. The map is empty for {@link Kind#OUT}. */
    Map<String, @Nullable String> row();

    /**
     * Returns one column of the row, or of the key, as a Boolean, Long, BigDecimal, Float, Double, byte[], LocalDate, LocalTime,
     * LocalDateTime or Instant; a column of any other type as its text. It fails on a value that the class cannot hold, such as a
     * zero date.
     */
    @Nullable
    Object value(String column);

    /** Returns the time of the commit by the source's clock, or null for a copied row. */
    @Nullable
    Instant commitTime();

    /** Returns where the source's log stands after the change's transaction, as opaque text. It is null for a copied row. */
    @Nullable
    String position();
}
