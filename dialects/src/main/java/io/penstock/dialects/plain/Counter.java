package io.penstock.dialects.plain;

import io.penstock.model.table.TableName;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A sequence, or a table's AUTO_INCREMENT. */
public interface Counter {
    /** Returns null for an AUTO_INCREMENT. */
    @Nullable
    TableName sequence();

    /** Returns what it adds each time. */
    long increment();

    default boolean descends() {
        return increment() < 0;
    }

    /** The counter has given neither this value nor a later one. */
    BigInteger next();

    /** Refuses an account that could not read it, or set it. */
    void requireGrants(boolean toSet);

    /** Never sets the counter back. Returns what it goes on from. */
    BigInteger advanceTo(BigInteger next);

    /** Returns the later of the two, in its direction. */
    default BigInteger further(BigInteger one, BigInteger other) {
        return descends() ? one.min(other) : one.max(other);
    }

    /** A column that draws on a counter. */
    record Use(String column, Counter counter) {}
}
