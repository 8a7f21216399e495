/** Checks and reports on a Vitess source. */
@NullMarked
package io.penstock.sources.vitess.admin;

import org.jspecify.annotations.NullMarked;
