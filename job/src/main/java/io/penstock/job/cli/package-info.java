/** The command line. */
@NullMarked
package io.penstock.job.cli;

import org.jspecify.annotations.NullMarked;
