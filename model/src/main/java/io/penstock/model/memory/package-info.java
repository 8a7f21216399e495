/** How the heap is shared out. */
@NullMarked
package io.penstock.model.memory;

import org.jspecify.annotations.NullMarked;
