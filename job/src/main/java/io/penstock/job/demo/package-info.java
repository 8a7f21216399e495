/** The demo. */
@NullMarked
package io.penstock.job.demo;

import org.jspecify.annotations.NullMarked;
