/** What every module shares: errors, addresses, positions, and the two interfaces that run against the data flow. */
@NullMarked
package io.penstock.model;

import org.jspecify.annotations.NullMarked;
