/** The commands that run and remove a pipeline. */
@NullMarked
package io.penstock.cli.run;

import org.jspecify.annotations.NullMarked;
