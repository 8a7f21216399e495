package io.penstock.model.structure;

import io.penstock.model.table.PortableType;
import java.io.Serializable;

/**
 * A column's default in terms that every engine knows, for a target of another dialect.
 *
 * @param text a constant, in the text form of its column's {@link PortableType}; otherwise empty
 * @param renewed whether every update sets the column to the current time
 */
public record PortableDefault(Kind kind, String text, boolean renewed) implements Serializable {
    public enum Kind {
        /** An insert that leaves the column out gives it no value. */
        NONE,
        CONSTANT,
        /** Numbers the rows of its column alone, upwards and by one. */
        COUNTER,
        /** The current date, time or both, in the zone of the session that inserts. */
        LOCAL_TIME,
        /** The current instant, which a column without a zone holds in UTC. */
        UTC_TIME,
        /** Only its own dialect can compute it. */
        EXPRESSION
    }

    public static PortableDefault of(Kind kind) {
        return new PortableDefault(kind, "", false);
    }

    public static PortableDefault constant(String text) {
        return new PortableDefault(Kind.CONSTANT, text, false);
    }

    /** Returns the session's current time, as a column of that type takes it. */
    public static PortableDefault now(PortableType column) {
        return of(column.family() == PortableType.Family.INSTANT ? Kind.UTC_TIME : Kind.LOCAL_TIME);
    }

    public PortableDefault renewedByUpdates() {
        return new PortableDefault(kind, text, true);
    }
}
