/** Reads a Postgres table's rows by query: in chunks, beside the log, and one at a time. */
@NullMarked
package io.penstock.sources.postgres.copy;

import org.jspecify.annotations.NullMarked;
