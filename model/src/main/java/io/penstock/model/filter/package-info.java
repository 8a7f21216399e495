/** Filters, and the part of their meaning that Java can work out exactly. */
@NullMarked
package io.penstock.model.filter;

import org.jspecify.annotations.NullMarked;
