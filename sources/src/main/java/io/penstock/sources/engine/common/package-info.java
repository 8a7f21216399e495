/** What the engines would otherwise each have to write. */
@NullMarked
package io.penstock.sources.engine.common;

import org.jspecify.annotations.NullMarked;
