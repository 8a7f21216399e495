/** Inspects and writes the tables of a MySQL target. */
@NullMarked
package io.penstock.sinks.mysql.write;

import org.jspecify.annotations.NullMarked;
