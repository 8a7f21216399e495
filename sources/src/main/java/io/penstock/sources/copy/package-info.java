/** Reads tables in chunks: before the log, and beside it. */
@NullMarked
package io.penstock.sources.copy;

import org.jspecify.annotations.NullMarked;
