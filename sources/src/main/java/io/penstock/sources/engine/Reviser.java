package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.List;

/** Plans a running job's tables anew. A job without one stops where a table would have to be copied again. */
public interface Reviser extends Serializable {
    /** Returns whether a table that the log no longer accounts for is copied again without being asked. */
    boolean followsChanges();

    /** Returns the definition with those tables stale that the user has asked to have copied again. */
    default ScopeDefinition requested(int scope, ScopeDefinition known) {
        return known;
    }

    /**
     * Returns each scope as it goes on from what is known of it. Every awaited plan names the copy that it is to have. A table whose
     * columns the log may yet {@linkplain ScopeDefinition#expecting follow in place} is not awaited, though it has today's.
     */
    List<Scope> plan(List<ScopeDefinition> known);

    /** Returns whether {@link #hasNewTables} can be true. */
    default boolean expectsNewTables(List<ScopeDefinition> known) {
        return false;
    }

    /** Returns whether a new plan would have more tables, or other links. */
    default boolean hasNewTables(List<ScopeDefinition> known) {
        return false;
    }

    /** Returns the blueprint for the tables that a target may have to create. */
    default Blueprint blueprint(int scope, List<TablePlan> tables) {
        return Blueprint.KEYS_ONLY;
    }

    /** Returns whether any target or backup follows the source's structure, so that {@link #structure} must be read. */
    default boolean hasStructure() {
        return false;
    }

    /** Reads the present structure of these tables, and of whatever belongs to no table. */
    default Reading structure(List<TablePlan> tables) {
        throw new IllegalStateException("This source has no structure to follow");
    }

    /**
     * One look at the source's structure.
     *
     * @param covered the blueprint shows all DDL that this contains
     */
    record Reading(Position covered, Blueprint blueprint) {}
}
