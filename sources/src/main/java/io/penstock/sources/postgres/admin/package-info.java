/** Plans tables, and checks, reports on and cleans up a Postgres source. */
@NullMarked
package io.penstock.sources.postgres.admin;

import org.jspecify.annotations.NullMarked;
