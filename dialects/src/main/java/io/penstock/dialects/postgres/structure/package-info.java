/** Reads what a Postgres database has beside its rows and columns, and words it as the statements that make it again. */
@NullMarked
package io.penstock.dialects.postgres.structure;

import org.jspecify.annotations.NullMarked;
