/** Plans the masks of a scope: which column gets which, what is held back, and what is refused. */
@NullMarked
package io.penstock.job.mask;

import org.jspecify.annotations.NullMarked;
