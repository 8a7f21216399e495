package io.penstock.sources.engine;

import io.penstock.model.Position;
import io.penstock.model.table.TablePlan;
import java.util.List;

/**
 * Brings a scope's awaited tables into a log that is read without them. Once that has come far enough it is closed, the
 * tables are copied, and it is opened again at the same position, with them.
 */
public interface Admission {
    /** From here on, the log has every change to those tables, in the form in which they are planned. */
    Position earliest();

    /** For those tables. Its queries see every transaction up to the position. */
    ChunkReader openReader(Position reached, List<TablePlan> tables);

    /** Contains every transaction that a reader has seen. */
    Position horizon();

    /** After the tables have been read. Refuses one that has changed since its plan, and else takes it into the engine's notes. */
    String join(String notes, List<TablePlan> tables);
}
