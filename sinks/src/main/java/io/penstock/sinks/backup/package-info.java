/** The backup sink, which turns the copy and the ordered log into a chain of windows. */
@NullMarked
package io.penstock.sinks.backup;

import org.jspecify.annotations.NullMarked;
