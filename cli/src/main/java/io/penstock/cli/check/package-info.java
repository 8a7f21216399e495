/** The command that tests a pipeline and prints its plan. */
@NullMarked
package io.penstock.cli.check;

import org.jspecify.annotations.NullMarked;
