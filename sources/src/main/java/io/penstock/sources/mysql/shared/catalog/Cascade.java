package io.penstock.sources.mysql.shared.catalog;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * A way in which a change to one table can change a captured one, through one foreign key or a chain of them. InnoDB
 * writes none of the changed rows to the binlog.
 *
 * @param parent with its database
 * @param parentColumns how many it had, which tells this description of it from an older one
 * @param referenced the places of the parent's columns whose update cascades; empty if none does
 * @param captured as it is printed
 */
public record Cascade(
        TableName parent, int parentColumns, boolean onDelete, List<Integer> referenced, String captured) {
    public static Cascade read(DataInput in) throws IOException {
        return new Cascade(
                new TableName(Binary.readText(in), Binary.readText(in)),
                Binary.readVarInt(in),
                in.readBoolean(),
                Binary.readList(Binary::readVarInt, in),
                Binary.readText(in));
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeText(parent.schema(), out);
        Binary.writeText(parent.name(), out);
        Binary.writeVarLong(parentColumns, out);
        out.writeBoolean(onDelete);
        Binary.writeList(referenced, (place, to) -> Binary.writeVarLong(place, to), out);
        Binary.writeText(captured, out);
    }

    public static List<Cascade> union(List<Cascade> some, List<Cascade> others) {
        return Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    /** For a delete or an update of their parent: throws a problem for each table that it can have changed. */
    public static void check(List<Cascade> cascades, boolean deleted, IntPredicate changedPlaces) {
        Findings findings = new Findings();
        for (Cascade cascade : cascades) {
            if (deleted ? cascade.onDelete : cascade.referenced.stream().anyMatch(changedPlaces::test)) {
                findings.problem(cascade.setOff(deleted));
            }
        }
        findings.throwAllProblems();
    }

    private PenstockException setOff(boolean deleted) {
        String evidence = "%s %s may have cascaded to it"
                .formatted(deleted ? "a delete from" : "an update of a referenced column of", parent);
        return new PenstockException(
                        ErrorCode.UNLOGGED_CASCADE,
                        "Cannot go on with %s: %s, and the binlog does not hold cascaded changes. %s"
                                .formatted(captured, evidence, ScopeDefinition.copyAgain(captured)))
                .outdating(captured, evidence);
    }

    public String warning() {
        return "Warning: %s %s can cascade to %s without a trace in the binlog, and each one has that table copied again"
                .formatted(
                        !onDelete
                                ? "an update of a referenced column of"
                                : referenced.isEmpty()
                                        ? "a delete from"
                                        : "a delete from, or an update of a referenced column of,",
                        parent,
                        captured);
    }
}
