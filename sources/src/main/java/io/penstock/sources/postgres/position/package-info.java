/** Places in a Postgres server's log, and which transactions a query sees. */
@NullMarked
package io.penstock.sources.postgres.position;

import org.jspecify.annotations.NullMarked;
