/** Reads a chain of windows, each only once it has passed the guard. */
@NullMarked
package io.penstock.backup.chain;

import org.jspecify.annotations.NullMarked;
