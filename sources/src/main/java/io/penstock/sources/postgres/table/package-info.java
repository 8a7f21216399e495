/** A Postgres table as every stage needs it: its columns, its storage, and its name in a query. */
@NullMarked
package io.penstock.sources.postgres.table;

import org.jspecify.annotations.NullMarked;
