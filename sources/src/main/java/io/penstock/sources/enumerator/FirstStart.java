package io.penstock.sources.enumerator;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.admin.CopyForecast;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * What a pipeline does once, before its first chunk: it claims the sinks, and has the source keep its log.
 *
 * @param outdated the tables that DDL has changed since the job was planned
 */
record FirstStart(StoredLog log, List<PenstockException.Outdated> outdated) {
    private static final int CLAIMS_AT_ONCE = 4;

    static FirstStart make(SourceConfig config, String lineage, Scheduler scheduler) {
        if (config.reviser() == null) {
            // Such a job could not copy its tables again, should the log be gone after this copy.
            try (SourceAdmin admin = config.engine().database().openAdmin()) {
                admin.forecastCopy(config.scopes().read().tables()).ifPresent(CopyForecast::requireInTime);
            }
        }
        boolean restart = config.afresh() || claimSinks(config, lineage, scheduler);
        Map<String, ScopeState> states = new HashMap<>();
        for (int scope = 0; scope < config.scopes().size() && !config.afresh(); scope++) {

            states.put(
                    config.scopes().id(scope).key(),
                    ScopeState.of(ScopeDefinition.of(config.scopes().get(scope)), null, null));
        }
        Scope read = config.scopes().read();
        List<PenstockException.Outdated> outdated = new ArrayList<>();
        while (true) {
            try {
                LogStart start = config.engine().database().begin(read, restart || !outdated.isEmpty());
                return new FirstStart(
                        new StoredLog(lineage, start, Map.of(), config.scopes().shapes(), states), outdated);
            } catch (PenstockException e) {
                PenstockException.Outdated table = e.outdated();
                if (table == null || !config.followsChanges() || !read.has(TableName.parse(table.table()))) {
                    throw e;
                }
                outdated.add(table);
                read = read.awaiting(TableName.parse(table.table()), table.reason());
            }
        }
    }

    /** Returns whether an earlier start had claimed any sink. A few go at once, since each mostly waits for its server. */
    private static boolean claimSinks(SourceConfig config, String lineage, Scheduler scheduler) {
        Deque<Task<Boolean>> claims = new ArrayDeque<>();
        boolean claimedBefore = false;
        for (Iterator<SinkProgress> left = config.sinks().iterator(); left.hasNext() || !claims.isEmpty(); ) {
            if (left.hasNext() && claims.size() < CLAIMS_AT_ONCE) {
                SinkProgress sinks = left.next();
                claims.add(scheduler.start("penstock-claim", () -> sinks.claim(lineage)));
            } else if (scheduler.await(
                    claims.element().outcome(), config.timings().stall())) {
                claimedBefore |= claims.remove().result();
            }
        }
        return claimedBefore;
    }
}
