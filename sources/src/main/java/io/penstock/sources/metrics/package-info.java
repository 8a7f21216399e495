/** Metrics that Flink takes for one number, and that tell the status page of each table. A metric for each table would flood a cluster's reporters. */
@NullMarked
package io.penstock.sources.metrics;

import org.jspecify.annotations.NullMarked;
