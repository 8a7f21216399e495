/** What is found out and checked before a run. */
@NullMarked
package io.penstock.job.plan;

import org.jspecify.annotations.NullMarked;
