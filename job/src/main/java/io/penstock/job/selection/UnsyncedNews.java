package io.penstock.job.selection;

import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells of each table that a running job finds and cannot take in, once: in the job's log, and to a command that runs the job in its own process. So that
 * command need not read the source's catalog a second time.
 */
public final class UnsyncedNews implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(UnsyncedNews.class);
    private static final List<Subscription> SUBSCRIPTIONS = new CopyOnWriteArrayList<>();

    /** By scope, what the last look found. */
    private final Map<String, Set<String>> told = new ConcurrentHashMap<>();

    /** A subscription lasts until it is closed. */
    public record Subscription(Set<String> scopes, BiConsumer<String, String> listener) implements AutoCloseable {
        @Override
        public void close() {
            SUBSCRIPTIONS.remove(this);
        }
    }

    /** The listener gets a scope's stored name and a sentence, on a thread of the job's. */
    public static Subscription subscribe(Collection<String> scopes, BiConsumer<String, String> listener) {
        Subscription subscription = new Subscription(Set.copyOf(scopes), listener);
        SUBSCRIPTIONS.add(subscription);
        return subscription;
    }

    void tell(String scope, Map<TableName, String> unsynced) {
        Set<String> before = told.put(scope, Set.copyOf(unsynced.values()));
        for (String sentence : unsynced.values()) {
            if (before == null || !before.contains(sentence)) {
                LOG.warn("{}: {}", scope, sentence);
                SUBSCRIPTIONS.stream()
                        .filter(subscription -> subscription.scopes().contains(scope))
                        .forEach(subscription -> subscription.listener().accept(scope, sentence));
            }
        }
    }
}
