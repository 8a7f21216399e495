/** Decides whose a database is, and what a command may delete there. Every command that writes to one asks here first. */
@NullMarked
package io.penstock.job.guard;

import org.jspecify.annotations.NullMarked;
