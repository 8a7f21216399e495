/** What every module shares. It needs only the JDK. */
@NullMarked
package io.penstock.model;

import org.jspecify.annotations.NullMarked;
