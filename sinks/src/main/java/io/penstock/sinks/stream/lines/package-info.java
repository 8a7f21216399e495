/** A file or standard output as a stream of events, one to a line. */
@NullMarked
package io.penstock.sinks.stream.lines;

import org.jspecify.annotations.NullMarked;
