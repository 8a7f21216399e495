package io.penstock.dialects.mysql.structure;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import java.util.List;

/**
 * Something that {@code create: full} would carry if it could. It has the id that it would have had, so what needs it is left out too.
 *
 * @param reason follows the word "because"
 */
public record LeftOut(String noun, String id, String reason, boolean isIncidental) implements Feature {
    LeftOut(String noun, String id, String reason) {
        this(noun, id, reason, false);
    }

    /** Returns a remark that names nothing which the application is known to use. */
    static LeftOut remark(String id, String reason) {
        return new LeftOut("remark", id, reason, true);
    }

    LeftOut(String noun, TableName name, String reason) {
        this(noun, noun + " " + name, reason);
    }

    @Override
    public String label() {
        return "the " + id;
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public String definition() {
        return id;
    }
}
