/** Readies a target for the application's own writes, and stops its job. */
@NullMarked
package io.penstock.cli.cutover;

import org.jspecify.annotations.NullMarked;
