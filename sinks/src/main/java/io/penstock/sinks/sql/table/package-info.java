/** One table of a SQL target, as an engine's statements write it. */
@NullMarked
package io.penstock.sinks.sql.table;

import org.jspecify.annotations.NullMarked;
