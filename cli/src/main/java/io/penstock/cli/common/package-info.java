/** The options and displays that several commands share. */
@NullMarked
package io.penstock.cli.common;

import org.jspecify.annotations.NullMarked;
