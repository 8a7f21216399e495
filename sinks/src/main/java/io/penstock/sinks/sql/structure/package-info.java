/** Compares the structure of the source with what Penstock has built on a target, and applies the difference. */
@NullMarked
package io.penstock.sinks.sql.structure;

import org.jspecify.annotations.NullMarked;
