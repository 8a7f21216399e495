/** The target sink: the rules that hold for every database that Penstock writes to. */
@NullMarked
package io.penstock.sinks;

import org.jspecify.annotations.NullMarked;
