/** A backup's objects, their names and their seals. It knows nothing of Flink, nor of any engine. */
@NullMarked
package io.penstock.backup;

import org.jspecify.annotations.NullMarked;
