/** A backup's manifests, and the guard that every reader shares. It knows nothing of Flink, nor of any engine. */
@NullMarked
package io.penstock.backup;

import org.jspecify.annotations.NullMarked;
