/** A Flink CDC connector as the source of a scope. Only what is marked {@code PublicEvolving} is for users. */
@NullMarked
package io.penstock.flinkcdc;

import org.jspecify.annotations.NullMarked;
