/** A pipeline's job graph. */
@NullMarked
package io.penstock.job.graph;

import org.jspecify.annotations.NullMarked;
