/** The command for a one-off copy. */
@NullMarked
package io.penstock.cli.copy;

import org.jspecify.annotations.NullMarked;
