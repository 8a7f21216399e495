/** Targets that are streams of events: Kafka's topics, a file, or standard output. */
@NullMarked
package io.penstock.sinks.stream;

import org.jspecify.annotations.NullMarked;
