/** What {@code run --listen} serves: a health check, metrics and a status page. */
@NullMarked
package io.penstock.cli.service;

import org.jspecify.annotations.NullMarked;
