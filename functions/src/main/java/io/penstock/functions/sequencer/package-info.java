/** Puts the keyed subtasks' elements back into the log's order. */
@NullMarked
package io.penstock.functions.sequencer;

import org.jspecify.annotations.NullMarked;
