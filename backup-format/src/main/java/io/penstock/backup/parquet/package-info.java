/** Rows, changes and commits as Parquet files. */
@NullMarked
package io.penstock.backup.parquet;

import org.jspecify.annotations.NullMarked;
