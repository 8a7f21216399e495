/** Where the log stands and what each scope is there: in memory, and as checkpoints hold it. */
@NullMarked
package io.penstock.sources.state;

import org.jspecify.annotations.NullMarked;
