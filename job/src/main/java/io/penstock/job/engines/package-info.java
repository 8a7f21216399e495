/** The registry of engines. */
@NullMarked
package io.penstock.job.engines;

import org.jspecify.annotations.NullMarked;
