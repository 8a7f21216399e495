package io.penstock.dialects.url;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Finds the primary among the hosts of a URL. A standby is never taken from a list, since two connections could then reach servers that
 * stand at different places in the log.
 */
public final class Hosts {
    // The map has an entry for each URL with several hosts in a pipeline file. A host that is down would otherwise
    // delay
    // every login.
    private static final Map<Endpoint, Endpoint> LAST_PRIMARY = new ConcurrentHashMap<>();

    private Hosts() {}

    /** The login is given one host at a time, and must call one that is not a primary unreachable. */
    public static <T> T primary(Endpoint endpoint, Function<Endpoint, T> login) {
        List<Endpoint> hosts = new ArrayList<>(endpoint.onEachHost());
        Endpoint last = LAST_PRIMARY.get(endpoint);
        hosts.sort(Comparator.comparing(host -> !host.equals(last)));
        List<String> failures = new ArrayList<>();
        for (Endpoint host : hosts) {
            try {
                T connection = login.apply(host);
                LAST_PRIMARY.put(endpoint, host);
                return connection;
            } catch (PenstockException e) {
                if (e.code() != ErrorCode.UNREACHABLE) {
                    throw e;
                }
                failures.add(e.getMessage());
            }
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot connect to the %s %s: none of its hosts answers as a primary. %s"
                        .formatted(endpoint.role(), endpoint, String.join(" ", failures)));
    }
}
