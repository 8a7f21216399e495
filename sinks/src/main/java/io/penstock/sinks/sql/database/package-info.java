/** One connection to a SQL target: what an engine supplies, and the tables that a pipeline keeps there. */
@NullMarked
package io.penstock.sinks.sql.database;

import org.jspecify.annotations.NullMarked;
