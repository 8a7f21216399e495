/** The errors that users see, each with a code and a remedy. */
@NullMarked
package io.penstock.model.error;

import org.jspecify.annotations.NullMarked;
