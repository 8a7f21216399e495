/** What a stream target needs of the place that its events go to. */
@NullMarked
package io.penstock.sinks.stream.transport;

import org.jspecify.annotations.NullMarked;
