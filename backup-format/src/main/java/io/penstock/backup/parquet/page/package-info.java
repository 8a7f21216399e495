/** Parquet's own structures: schemas, pages and their encodings. */
@NullMarked
package io.penstock.backup.parquet.page;

import org.jspecify.annotations.NullMarked;
