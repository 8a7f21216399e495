/** Kafka as a stream of events. */
@NullMarked
package io.penstock.sinks.stream.kafka;

import org.jspecify.annotations.NullMarked;
