/** How connections are protected: the one reading of a URL's TLS parameters, for every engine and port. */
@NullMarked
package io.penstock.dialects.tls;

import org.jspecify.annotations.NullMarked;
