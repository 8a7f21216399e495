/** Tables, rows and keys. */
@NullMarked
package io.penstock.model.table;

import org.jspecify.annotations.NullMarked;
