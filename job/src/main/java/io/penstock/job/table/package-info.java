/** The Flink SQL connectors and the catalog. */
@NullMarked
package io.penstock.job.table;

import org.jspecify.annotations.NullMarked;
