/** Compares a target with its source while both are live, and repairs it. */
@NullMarked
package io.penstock.cli.verify;

import org.jspecify.annotations.NullMarked;
