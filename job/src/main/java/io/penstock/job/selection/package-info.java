/** Which of the source's tables a pipeline file means. */
@NullMarked
package io.penstock.job.selection;

import org.jspecify.annotations.NullMarked;
