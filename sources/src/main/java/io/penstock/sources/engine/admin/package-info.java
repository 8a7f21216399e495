/** What the commands ask of a source, and its answers. */
@NullMarked
package io.penstock.sources.engine.admin;

import org.jspecify.annotations.NullMarked;
