/** Clocks, timers and threads, which a simulation can take over. */
@NullMarked
package io.penstock.model.time;

import org.jspecify.annotations.NullMarked;
