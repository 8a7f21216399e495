/** Inspects and writes the tables of a Postgres target. */
@NullMarked
package io.penstock.sinks.postgres.write;

import org.jspecify.annotations.NullMarked;
