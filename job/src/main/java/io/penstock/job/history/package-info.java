/** Answers what happened to a table's rows, from a backup alone. */
@NullMarked
package io.penstock.job.history;

import org.jspecify.annotations.NullMarked;
