/** Where a server is, how to log in to it, and who may read a file. */
@NullMarked
package io.penstock.model.access;

import org.jspecify.annotations.NullMarked;
