/** Penstock in a Flink job of your own. These are the only classes that a program may use; every other package is internal. */
@NullMarked
package io.penstock.api;

import org.jspecify.annotations.NullMarked;
