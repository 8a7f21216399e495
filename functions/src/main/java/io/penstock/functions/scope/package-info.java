/** The scope function: what each scope holds, and what a change does to it. It knows nothing of Flink. */
@NullMarked
package io.penstock.functions.scope;

import org.jspecify.annotations.NullMarked;
