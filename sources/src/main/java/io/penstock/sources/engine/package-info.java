/** What an engine supplies to the source framework. Nothing here knows of Flink. */
@NullMarked
package io.penstock.sources.engine;

import org.jspecify.annotations.NullMarked;
