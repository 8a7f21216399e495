/** What a new kind of target implements, and the rules that all of them get. */
@NullMarked
package io.penstock.sinks.destination;

import org.jspecify.annotations.NullMarked;
