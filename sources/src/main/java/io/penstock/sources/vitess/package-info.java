/** The Vitess source: VStream for the log, and the MySQL source's queries, a shard at a time, for everything else. */
@NullMarked
package io.penstock.sources.vitess;

import org.jspecify.annotations.NullMarked;
