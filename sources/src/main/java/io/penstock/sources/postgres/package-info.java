/** The Postgres source: pgoutput from a logical slot, and queries for everything else. */
@NullMarked
package io.penstock.sources.postgres;

import org.jspecify.annotations.NullMarked;
