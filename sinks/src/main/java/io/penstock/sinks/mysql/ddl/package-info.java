/** Creates and alters the tables, indexes and constraints of a MySQL target. */
@NullMarked
package io.penstock.sinks.mysql.ddl;

import org.jspecify.annotations.NullMarked;
