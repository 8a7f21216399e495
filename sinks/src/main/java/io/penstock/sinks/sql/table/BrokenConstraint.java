package io.penstock.sinks.sql.table;

import io.penstock.model.table.TablePlan;

/** The cause of a rejected row, which says what has refused it. Unlike the server's own error, it holds no value. */
public final class BrokenConstraint extends Exception {
    private static final long serialVersionUID = 1L;

    private final long table;
    private final Rule rule;
    private final String name;

    /** What kind of constraint it is. */
    public enum Rule {
        UNIQUE,
        CHECK,
        NOT_NULL,
        PARTITION,
        OTHER
    }

    /** @param name of the constraint, or of the column that takes no NULL; empty if the server has not said which it is */
    public BrokenConstraint(TablePlan table, Rule rule, String name) {
        super(null, null, false, false);
        this.table = table.id();
        this.rule = rule;
        this.name = name;
    }

    /** Returns the id of the table's plan. */
    public long table() {
        return table;
    }

    public Rule rule() {
        return rule;
    }

    public String name() {
        return name;
    }
}
