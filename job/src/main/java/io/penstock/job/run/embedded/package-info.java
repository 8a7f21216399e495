/** Runs a job on a Flink inside this process. */
@NullMarked
package io.penstock.job.run.embedded;

import org.jspecify.annotations.NullMarked;
