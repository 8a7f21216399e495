package io.penstock.sinks.destination;

import io.penstock.model.position.Position;

/** How far a sink has come in the log, and whether that is past every query that has read rows for it. */
public final class SinkPosition {
    private final Position.Format positions;
    private Position position;
    private Position horizon;
    // This is the horizon without the chunks of the copies that are under way.
    private Position settledHorizon;
    private String lastRaised = "";
    private boolean pastHorizon;
    private boolean pastSettledHorizon;
    // This says whether linked tables lack changes, which counts as a horizon that no position passes.
    private boolean held;

    SinkPosition(Position.Format positions, Position position, Position horizon) {
        this.positions = positions;
        this.position = position;
        this.horizon = horizon;
        this.settledHorizon = horizon;
        compare();
    }

    public Position position() {
        return position;
    }

    public Position horizon() {
        return horizon;
    }

    public Position parse(String other) {
        return positions.parse(other);
    }

    /** The scope is live if this holds and all of its tables are current. */
    public boolean isPastHorizon() {
        return pastHorizon;
    }

    /** Returns whether each current table equals the source's at this position, whatever becomes of the others. */
    public boolean isExact() {
        return pastSettledHorizon;
    }

    /** Returns whether the move has taken the sink past the horizon. */
    boolean advanceTo(Position next) {
        position = next;
        if (pastHorizon || held) {
            return false;
        }
        compare();
        return pastHorizon;
    }

    void raiseHorizon(String text) {
        if (!text.equals(lastRaised)) {
            lastRaised = text;
            settledHorizon = settledHorizon.union(positions.parse(text));
            horizon = horizon.union(settledHorizon);
            compare();
        }
    }

    void raiseForChunk(String text) {
        horizon = horizon.union(positions.parse(text));
        compare();
    }

    /** Returns whether the change has taken the sink past the horizon. */
    boolean hold(boolean isHeld) {
        boolean wasPast = pastHorizon;
        held = isHeld;
        compare();
        return pastHorizon && !wasPast;
    }

    private void compare() {
        pastHorizon = !held && position.contains(horizon);
        pastSettledHorizon = !held && position.contains(settledHorizon);
    }
}
