/** The classes that users and Flink's options name. */
@NullMarked
package io.penstock.job;

import org.jspecify.annotations.NullMarked;
