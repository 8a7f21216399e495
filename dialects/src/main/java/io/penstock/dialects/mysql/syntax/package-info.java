/** Takes MySQL's SQL text apart, and quotes what goes into it. */
@NullMarked
package io.penstock.dialects.mysql.syntax;

import org.jspecify.annotations.NullMarked;
