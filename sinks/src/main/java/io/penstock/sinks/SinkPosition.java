package io.penstock.sinks;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;

/** How far a sink has come in the log, and whether that is past every query that read rows for it. */
public final class SinkPosition {
    private final Position.Format positions;
    private Position position;
    private Position horizon;
    private String lastHorizonText;
    private boolean live;
    private boolean whole = true;

    public SinkPosition(Position.Format positions, String position, String horizon) {
        this.positions = positions;
        this.position = positions.parse(position);
        this.horizon = positions.parse(horizon);
        this.lastHorizonText = horizon;
        this.live = this.position.contains(this.horizon);
    }

    public Position position() {
        return position;
    }

    public Position horizon() {
        return horizon;
    }

    public boolean isLive() {
        return live && whole;
    }

    /** A scope that awaits a table is not live, wherever the log is. */
    public void follow(Scope scope) {
        whole = scope.isWhole();
    }

    /** Nor is a sink that has yet to take that scope in, and still has stale tables. */
    public void follow(Scope scope, ScopeDefinition stored) {
        whole = scope.isWhole() && stored.isWhole();
    }

    public boolean contains(Transaction transaction) {
        return position.contains(transaction);
    }

    /** Returns whether that has made it live. */
    public boolean advance(Transaction transaction) {
        position = position.plus(transaction);
        boolean wentLive = !live && position.contains(horizon);
        live |= wentLive;
        return wentLive && whole;
    }

    public void raiseHorizon(String text) {
        if (!text.equals(lastHorizonText)) {
            lastHorizonText = text;
            horizon = horizon.union(positions.parse(text));
            live = position.contains(horizon);
        }
    }
}
