/** What a pipeline is doing, as seen from outside: its servers, its job, and what the two together mean. */
@NullMarked
package io.penstock.cli.status;

import org.jspecify.annotations.NullMarked;
