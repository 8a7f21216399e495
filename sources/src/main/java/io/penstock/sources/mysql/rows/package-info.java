/** Turns the binlog's row events into a scope's rows. */
@NullMarked
package io.penstock.sources.mysql.rows;

import org.jspecify.annotations.NullMarked;
