/** Turns cells' text into typed Parquet values, and back. */
@NullMarked
package io.penstock.backup.parquet.codec;

import org.jspecify.annotations.NullMarked;
