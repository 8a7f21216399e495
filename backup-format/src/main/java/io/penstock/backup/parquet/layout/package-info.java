/** The columns and the footer of a backup's Parquet files. */
@NullMarked
package io.penstock.backup.parquet.layout;

import org.jspecify.annotations.NullMarked;
