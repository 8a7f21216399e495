/** A table's columns, and the plan by which its rows are read and delivered. */
@NullMarked
package io.penstock.model.table;

import org.jspecify.annotations.NullMarked;
