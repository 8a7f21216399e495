/** What travels between the operators of a job. */
@NullMarked
package io.penstock.model.stream;

import org.jspecify.annotations.NullMarked;
