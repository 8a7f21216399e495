/** The scope function and the sequencer, and how elements travel to and between them. */
@NullMarked
package io.penstock.functions;

import org.jspecify.annotations.NullMarked;
