/** A local copy of the rows that a stream holds. */
@NullMarked
package io.penstock.sinks.stream.mirror;

import org.jspecify.annotations.NullMarked;
