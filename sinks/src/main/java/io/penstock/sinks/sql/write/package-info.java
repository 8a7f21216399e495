/** Writes copied rows and the log's changes, through staging and copy tables where it must. */
@NullMarked
package io.penstock.sinks.sql.write;

import org.jspecify.annotations.NullMarked;
