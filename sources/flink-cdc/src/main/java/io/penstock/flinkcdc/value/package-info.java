/** Turns Debezium's values into the source's own text. */
@NullMarked
package io.penstock.flinkcdc.value;

import org.jspecify.annotations.NullMarked;
