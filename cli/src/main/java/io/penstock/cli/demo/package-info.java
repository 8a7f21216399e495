/** The demo runs a small pipeline on a Postgres of its own. */
@NullMarked
package io.penstock.cli.demo;

import org.jspecify.annotations.NullMarked;
