/** The command that writes a first pipeline file. */
@NullMarked
package io.penstock.cli.init;

import org.jspecify.annotations.NullMarked;
