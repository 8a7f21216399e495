package io.penstock.flinkcdc;

import io.penstock.model.filter.Verdict;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.stream.Stamp;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Numbers and stamps the log's elements, as the scope function and the sequencer expect. Only the subtask that reads the log emits any. */
final class LogNumbering {
    private final JudgeState state;
    private final Consumer<Element> out;
    private long sequence;
    private String position = "";

    LogNumbering(JudgeState state, Consumer<Element> out) {
        this.state = state;
        this.out = out;
    }

    void change(Change change, TableEvent.Origin origin) {
        reach(origin);
        Stamp stamp = Stamp.plain(
                state.generation(change.key().table()), change.mayNeedReadBack() ? origin.transaction() : null);
        out.accept(new Change(
                ++sequence, 0, change.key(), change.verdict(), change.row(), change.newKey(), Verdict.UNKNOWN, stamp));
    }

    /** The marker comes at once, since the deletes of the sweep belong here. */
    void truncate(long table, TableEvent.Origin origin) {
        reach(origin);
        out.accept(new Element.Truncate(++sequence, 0, table));
        mark(Map.of(table, state.raiseGeneration(table)));
    }

    /** Lets the sequencer release all that was emitted. */
    void mark() {
        if (sequence > 0) {
            mark(Map.of());
        }
    }

    private void mark(Map<Long, Integer> raisedGenerations) {
        out.accept(new Element.Marker(++sequence, 0, 1, raisedGenerations, Map.of()));
    }

    private void reach(TableEvent.Origin origin) {
        if (sequence == 0) {
            out.accept(new Element.Resume(
                    ++sequence,
                    0,
                    new ScopeStart(
                            "",
                            false,
                            new ScopeStart.Point(position, "", new Scope("", List.of()), false),
                            "",
                            null,
                            null,
                            null)));
        }
        if (!origin.position().equals(position)) {
            position = origin.position();
            out.accept(new Element.Begin(++sequence, EventPosition.leadingTo(origin)));
        }
    }
}
