/** A scope as a changelog inside a user's job, for the DataStream API and for Flink SQL. */
@NullMarked
package io.penstock.connector.stream;

import org.jspecify.annotations.NullMarked;
