/** The questions that run against the flow of rows, to a source or to a sink. */
@NullMarked
package io.penstock.model.feedback;

import org.jspecify.annotations.NullMarked;
