/** Creates and alters the tables, indexes and constraints of a Postgres target. */
@NullMarked
package io.penstock.sinks.postgres.ddl;

import org.jspecify.annotations.NullMarked;
