/** Plans and builds the indexes and constraints of created tables. */
@NullMarked
package io.penstock.sinks.sql.index;

import org.jspecify.annotations.NullMarked;
