/** The Postgres target. */
@NullMarked
package io.penstock.sinks.postgres;

import org.jspecify.annotations.NullMarked;
