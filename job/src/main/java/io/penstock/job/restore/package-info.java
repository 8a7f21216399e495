/** Restores and followers: what is asked for, the checks before the target is touched, and the job graph. */
@NullMarked
package io.penstock.job.restore;

import org.jspecify.annotations.NullMarked;
