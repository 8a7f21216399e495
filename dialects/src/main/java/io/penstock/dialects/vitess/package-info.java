/** Vitess's SQL port. Behind it, each shard is a MySQL. */
@NullMarked
package io.penstock.dialects.vitess;

import org.jspecify.annotations.NullMarked;
