/** Wires a pipeline's source, functions and sink into a Flink job. */
@NullMarked
package io.penstock.job;

import org.jspecify.annotations.NullMarked;
