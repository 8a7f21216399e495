package io.penstock.model.feedback;

import io.penstock.model.scope.Scope;
import java.io.Serializable;

/**
 * Lets a backup look at the source's catalog, where DDL can change rows without a word in the log. The log reader looks about once a
 * second, and confirms the transactions before each clean look. A window that must close sooner needs a look of its own.
 */
@FunctionalInterface
public interface CatalogCheck extends Serializable {
    /**
     * Returns whether the log still accounts for every row of the scope. Returns false also if the source does not answer.
     *
     * @param notes the engine's, as of the last transaction
     */
    boolean isClean(Scope scope, String notes);
}
