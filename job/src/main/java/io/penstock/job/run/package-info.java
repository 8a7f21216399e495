/** What embedded runs and runs on a cluster share. */
@NullMarked
package io.penstock.job.run;

import org.jspecify.annotations.NullMarked;
