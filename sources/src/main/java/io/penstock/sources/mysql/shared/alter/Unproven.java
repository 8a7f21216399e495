package io.penstock.sources.mysql.shared.alter;

/** A statement may have changed values. The reason follows the word "because". */
public final class Unproven extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Unproven(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
