/** Reads the state of the first release, whose graph had other operators, into today's. Nothing else knows those formats. */
@NullMarked
package io.penstock.job.migration;

import org.jspecify.annotations.NullMarked;
