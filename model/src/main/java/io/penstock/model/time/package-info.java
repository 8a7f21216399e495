/** Clocks, waits, timers and threads. */
@NullMarked
package io.penstock.model.time;

import org.jspecify.annotations.NullMarked;
