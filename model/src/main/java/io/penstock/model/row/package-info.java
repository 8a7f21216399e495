/** Rows and their keys, as the source's own text. */
@NullMarked
package io.penstock.model.row;

import org.jspecify.annotations.NullMarked;
