/** How a running job is asked about its scopes, and told to pause one. */
@NullMarked
package io.penstock.sinks.control;

import org.jspecify.annotations.NullMarked;
