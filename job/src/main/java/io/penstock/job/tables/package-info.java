/** Which of the source's tables a pipeline file means. */
@NullMarked
package io.penstock.job.tables;

import org.jspecify.annotations.NullMarked;
