/** Places in a source's log, and the transactions between them. */
@NullMarked
package io.penstock.model.position;

import org.jspecify.annotations.NullMarked;
