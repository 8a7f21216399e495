/** The statements that a log holds as text, and what they do to a scope's tables. */
@NullMarked
package io.penstock.sources.mysql.shared.statement;

import org.jspecify.annotations.NullMarked;
