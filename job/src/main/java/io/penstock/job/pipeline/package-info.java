/** The pipeline file. */
@NullMarked
package io.penstock.job.pipeline;

import org.jspecify.annotations.NullMarked;
