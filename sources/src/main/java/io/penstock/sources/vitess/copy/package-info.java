/** Reads rows from every shard while the stream is read. */
@NullMarked
package io.penstock.sources.vitess.copy;

import org.jspecify.annotations.NullMarked;
