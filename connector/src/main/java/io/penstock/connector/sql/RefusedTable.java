package io.penstock.connector.sql;

import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.types.DataType;

/**
 * Holds a refusal back until the planner's first question. To whatever a factory throws, Flink adds the table's options,
 * and so a password that is in a URL.
 */
final class RefusedTable implements ScanTableSource, SupportsReadingMetadata, DynamicTableSink {
    private final RuntimeException refusal;

    private RefusedTable(RuntimeException refusal) {
        this.refusal = refusal;
    }

    /** Returns the source, if it can be made. */
    static DynamicTableSource unless(Supplier<DynamicTableSource> source) {
        try {
            return Options.explained(source);
        } catch (RuntimeException e) {
            return new RefusedTable(e);
        }
    }

    static DynamicTableSink asSink(ObjectIdentifier name) {
        PenstockException refusal = Options.invalid(
                "Cannot write to %s: Penstock's tables can only be read. Write to another table.".formatted(name));
        return new RefusedTable(Options.refusal(refusal));
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        throw refusal;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType type) {
        throw refusal;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        throw refusal;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        throw refusal;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        throw refusal;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
        throw refusal;
    }

    @Override
    public RefusedTable copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return "Penstock";
    }
}
