/** Turns the ordered log into a backup's windows. */
@NullMarked
package io.penstock.sinks.backup.window;

import org.jspecify.annotations.NullMarked;
