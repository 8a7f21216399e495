/** A scope's tables, their states, and what is stored of them. */
@NullMarked
package io.penstock.model.scope;

import org.jspecify.annotations.NullMarked;
