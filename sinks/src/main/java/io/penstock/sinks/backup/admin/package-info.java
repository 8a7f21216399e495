/** A backup's settings, and what is asked of it or stored beside its chain. */
@NullMarked
package io.penstock.sinks.backup.admin;

import org.jspecify.annotations.NullMarked;
