package io.penstock.model.scope;

/** Where one of a scope's tables stands. A scope can be live only while all of its tables are current. */
public enum TableState {
    /** Its rows come from a finished copy, and the log keeps them up to date. */
    CURRENT,
    /** It is in the log, and its rows are being copied in chunks beside that. */
    COPYING,
    /** It is left out of the log until a new copy of it begins. Its old rows stay where they are. */
    AWAITED,
    /** The scope no longer has it. Its rows stay until the scope is whole, since an awaited table may be its new name. */
    LEAVING
}
