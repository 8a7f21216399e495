package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Deadline;
import io.penstock.model.PenstockException;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.Reviser;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, for the thread that reads the log, which tables it follows and which must be copied again first. */
final class Revision {
    private static final Logger LOG = LoggerFactory.getLogger(Revision.class);

    /** A migration can take a table away for a moment. */
    private static final Duration PLAN_PATIENCE = Duration.ofSeconds(10);

    private static final long FIRST_DELAY_MILLIS = 250;
    private static final long LONGEST_DELAY_MILLIS = 30_000;

    private final @Nullable Reviser reviser;
    private final Scopes planned;
    private final Set<Integer> afresh = new HashSet<>();
    private volatile List<ScopeDefinition> known;
    private Map<Long, TableShape> shapes;

    // Null when they must be planned anew.
    private @Nullable Scopes scopes;
    private boolean announced;
    private boolean hasCopied;
    private int setbacks;
    private String lastFailure = "";

    Revision(Feed feed, Split.Log split) {
        this.reviser = feed.reviser();
        this.planned = feed.scopes();
        this.shapes = split.shapes();
        Map<String, String> stored = split.definitions();
        if (reviser == null || stored == null) {
            Scopes then = planned.withShapes(shapes);
            known = then.all().stream().map(ScopeDefinition::of).toList();
            scopes = reviser == null ? then : guess();
            return;
        }
        known = IntStream.range(0, planned.size())
                .mapToObj(place ->
                        feed.requested(place, ScopeDefinition.parse(stored.getOrDefault(planned.key(place), ""))))
                .toList();
        IntStream.range(0, planned.size())
                .filter(place -> !stored.containsKey(planned.key(place)))
                .forEach(afresh::add);
        scopes = guess();
    }

    /** Whether the scope is new to this log. */
    boolean isAfresh(int place) {
        return afresh.contains(place);
    }

    /** From any thread. */
    List<ScopeDefinition> known() {
        return known;
    }

    Scopes scopes() {
        if (scopes == null) {
            scopes = plan().withShapes(shapes);
            announced = false;
        }
        return scopes;
    }

    /** Whether the sinks have heard of the present plans. */
    boolean isAnnounced() {
        return announced && scopes != null;
    }

    Delivery.Planned announce() {
        Delivery.Planned news = new Delivery.Planned(scopes(), known);
        announced = true;
        return news;
    }

    /** Whether the log can be read as it is: no table is to come, and none to go. */
    boolean isSettled() {
        return isSettled(scopes());
    }

    /** A table is current only if every sink holds the same copy of it as the checkpoint. Returns whether all do. */
    boolean agreeWith(List<SinkProgress.Fence> fences) {
        List<ScopeDefinition> agreed = new ArrayList<>(known);
        for (int place = 0; reviser != null && place < agreed.size(); place++) {
            for (String sink : fences.get(place).definitions()) {
                agreed.set(place, agreed.get(place).agreedWith(ScopeDefinition.parse(sink)));
            }
        }
        boolean same = IntStream.range(0, agreed.size())
                .allMatch(place ->
                        agreed.get(place).text().equals(known.get(place).text()));
        known = List.copyOf(agreed);
        scopes = same ? scopes : null;
        return same;
    }

    /** Goes on from all that has been emitted. */
    void standAt(Standing standing) {
        known = standing.known();
        shapes = standing.split().shapes();
        scopes = standing.scopes();
        announced = true;
    }

    void noteCopy() {
        hasCopied = true;
    }

    void planAnew() {
        scopes = null;
    }

    /**
     * Takes the tables out of the log that the failure names, or throws it if that would not mend it.
     *
     * @param hasBeenLive since the last time
     */
    void outdate(PenstockException failure, boolean hasBeenLive) {
        Scopes before = scopes;
        setbacks = hasBeenLive ? 1 : setbacks + (hasCopied ? 1 : 0);
        hasCopied = false;
        for (PenstockException problem : failure.all()) {
            PenstockException.Outdated outdated = problem.outdated();
            if (reviser == null
                    || before == null
                    || outdated == null
                    || (!reviser.followsChanges()
                            && before.read()
                                    .has(TableName.parse(outdated.table()).id()))) {
                throw problem;
            }
            String reason = setbacks < 3
                    ? outdated.reason()
                    : "%s, and such changes have kept the scope from going live %d times in a row"
                            .formatted(outdated.reason(), setbacks);
            LOG.info("Copying {} again, because {}", outdated.table(), reason);
            known = known.stream()
                    .map(each -> each.outdating(outdated.table(), reason))
                    .toList();
        }
        planAnew();
        if (failure.sentence().equals(lastFailure) && isSettled()) {
            // Nothing will be different, so it would come again and again.
            throw failure;
        }
        lastFailure = failure.sentence();
    }

    /** How long the log is read before the awaited tables are, so that a table which keeps changing is not read all the time. */
    Duration delay() {
        return Duration.ofMillis(
                setbacks < 3
                        ? 0
                        : Math.min(FIRST_DELAY_MILLIS << Math.min(setbacks - 3, Byte.SIZE), LONGEST_DELAY_MILLIS));
    }

    /** The job's own plans will do, unless something has changed since they were made. */
    private @Nullable Scopes guess() {
        Scopes resumed = planned.map(place -> known.get(place).resume(planned.get(place), true));
        return isSettled(resumed) ? resumed.withShapes(shapes) : null;
    }

    private boolean isSettled(Scopes some) {
        return some.isWhole()
                && IntStream.range(0, some.size())
                        .allMatch(place ->
                                known.get(place).leftBy(some.get(place)).isEmpty());
    }

    private Scopes plan() {
        Deadline deadline = Deadline.after(PLAN_PATIENCE);
        while (true) {
            try {
                return new Scopes(requireNonNull(reviser).plan(known), planned.several());
            } catch (PenstockException e) {
                if (e.code().retryable() || e.outdated() != null || !deadline.pause()) {
                    throw e;
                }
            }
        }
    }
}
