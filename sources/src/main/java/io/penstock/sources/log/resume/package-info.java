/** Finds out what the sinks have when the log is first opened. */
@NullMarked
package io.penstock.sources.log.resume;

import org.jspecify.annotations.NullMarked;
