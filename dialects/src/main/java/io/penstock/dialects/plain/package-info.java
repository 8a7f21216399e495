/** Looks at a source or a target with plain SQL, and with none of the code that a sync reads it by. */
@NullMarked
package io.penstock.dialects.plain;

import org.jspecify.annotations.NullMarked;
