/** A keyspace's shards, and positions across them. */
@NullMarked
package io.penstock.sources.vitess.keyspace;

import org.jspecify.annotations.NullMarked;
