/** Rows and changes as Debezium's JSON. */
@NullMarked
package io.penstock.sinks.stream.event;

import org.jspecify.annotations.NullMarked;
