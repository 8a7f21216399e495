/** Bytes and digests, as stored formats have them. */
@NullMarked
package io.penstock.model.codec;

import org.jspecify.annotations.NullMarked;
