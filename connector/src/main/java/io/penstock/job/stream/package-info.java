/** A changelog's records. Users' checkpoints store their serializer's name, so it cannot leave this package. */
@NullMarked
package io.penstock.job.stream;

import org.jspecify.annotations.NullMarked;
