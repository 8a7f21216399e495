/** The one FLIP-27 source that serves every engine: copy splits, then a log split. */
@NullMarked
package io.penstock.sources;

import org.jspecify.annotations.NullMarked;
