/** Flink's options, its failures and its REST API. */
@NullMarked
package io.penstock.job.flink;

import org.jspecify.annotations.NullMarked;
