package io.penstock.dialects;

/**
 * A driver that ties itself to the JVM keeps a finished job's classes in a cluster's memory for ever. The connectors cut
 * those ties, but only for the copies in penstock.jar: a driver under its own name may have other users.
 */
public final class ShadedDrivers {
    private ShadedDrivers() {}

    public static boolean isOurs(Class<?> driver) {
        return driver.getName().startsWith("io.penstock.shaded.");
    }
}
