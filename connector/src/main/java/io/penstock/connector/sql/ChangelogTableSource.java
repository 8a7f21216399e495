package io.penstock.connector.sql;

import io.penstock.api.ScopedChange;
import io.penstock.functions.Naming;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableShape;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table of either connector. It takes no filter from the planner: Flink's own WHERE has Flink's meaning, not the source's,
 * and a source that accepts one can be planned without the retractions that it needs (FLINK-38579).
 */
final class ChangelogTableSource implements ScanTableSource, SupportsProjectionPushDown, SupportsReadingMetadata {
    /** Adds the operators that give a table's changes. */
    interface Feed {
        DataStream<ScopedChange> addTo(StreamExecutionEnvironment environment, TablePlan projected, Naming naming);
    }

    private final TablePlan table;
    private final List<Declaration.Field> declared;
    private final boolean endless;
    private final Feed feed;

    private List<Declaration.Field> fields;
    private List<Metadata> metadata = List.of();
    private @Nullable DataType producedType;

    /** A feed that ends has nothing but copied rows. */
    ChangelogTableSource(TablePlan table, List<Declaration.Field> declared, boolean endless, Feed feed) {
        this.table = table;
        this.declared = declared;
        this.fields = declared;
        this.endless = endless;
        this.feed = feed;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return endless ? ChangelogMode.upsert(true) : ChangelogMode.insertOnly();
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] paths, DataType newType) {
        fields = Arrays.stream(paths).map(path -> declared.get(path[0])).toList();
        producedType = newType;
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return endless ? Metadata.types() : Map.of();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType newType) {
        metadata = keys.stream().map(Metadata::named).toList();
        producedType = newType;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        LogicalType type = producedType != null
                ? producedType.getLogicalType()
                : RowType.of(fields.stream().map(Declaration.Field::type).toArray(LogicalType[]::new));
        TypeInformation<RowData> rows = context.createTypeInformation(type);
        RowConverter converter = new RowConverter(fields, metadata);
        TablePlan projected = projected();
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment environment) {
                // The uids do not go by the table's name: a changed query would then go on from the old one's position,
                // without its
                // rows.
                Naming naming = provider::generateUid;
                DataStream<ScopedChange> changes = Options.explained(() -> feed.addTo(environment, projected, naming));
                return naming.identify(
                        changes.map(converter, rows)
                                .name("Rows of " + table.name())
                                .setParallelism(changes.getParallelism()),
                        "table");
            }

            @Override
            public boolean isBounded() {
                return !endless;
            }
        };
    }

    @Override
    public DynamicTableSource copy() {
        ChangelogTableSource copy = new ChangelogTableSource(table, declared, endless, feed);
        copy.fields = fields;
        copy.metadata = metadata;
        copy.producedType = producedType;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Penstock " + table.name();
    }

    /** The other columns are not copied, and a change that lacks one needs no read-back. */
    private TablePlan projected() {
        Set<String> wanted = new HashSet<>();
        fields.forEach(field -> wanted.add(field.column()));
        table.output().keyColumns().forEach(column -> wanted.add(column.name()));
        List<String> delivered =
                table.output().columnNames().stream().filter(wanted::contains).toList();
        return table.reshaped(new TableShape(table.source().columns(), delivered, Map.of()))
                .forRequest(new TableRequest(table.name().toString(), null, delivered, List.of()));
    }
}
