/** Jobs on a Flink cluster: submitting them from inside Flink's client, and asking a running one for a savepoint. */
@NullMarked
package io.penstock.job.run.cluster;

import org.jspecify.annotations.NullMarked;
