/** Flink's reader, and the hand-over between its threads. */
@NullMarked
package io.penstock.sources.reader;

import org.jspecify.annotations.NullMarked;
