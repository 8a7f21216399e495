/** Readies a target for the application's own writes, and stops its job. */
@NullMarked
package io.penstock.job.cutover;

import org.jspecify.annotations.NullMarked;
