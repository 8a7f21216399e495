package io.penstock.dialects.plain;

import java.math.BigInteger;

/** What gives a column its values: a sequence, or AUTO_INCREMENT. */
public interface Counter {
    String column();

    boolean descends();

    /** What it would give next. */
    BigInteger next();

    /** Refuses an account that could not read it, or set it. */
    void requireGrants(boolean toSet);

    void restartAt(BigInteger next);
}
