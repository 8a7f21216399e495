/** Connects to Postgres, and sorts its errors. */
@NullMarked
package io.penstock.dialects.postgres.connect;

import org.jspecify.annotations.NullMarked;
