/** Reads the log, and turns it into numbered elements. */
@NullMarked
package io.penstock.sources.log;

import org.jspecify.annotations.NullMarked;
