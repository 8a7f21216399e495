/** Turns VStream into a scope's transactions, and watches each shard beside it. */
@NullMarked
package io.penstock.sources.vitess.log;

import org.jspecify.annotations.NullMarked;
