/** VStream's protocol. It knows nothing of scopes. */
@NullMarked
package io.penstock.sources.vitess.vstream;

import org.jspecify.annotations.NullMarked;
