/** Which columns are masked, and how. The masks themselves are worked out among the functions. */
@NullMarked
package io.penstock.model.mask;

import org.jspecify.annotations.NullMarked;
