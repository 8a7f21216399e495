package io.penstock.cli.check;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.job.engines.Engines;
import io.penstock.job.link.Join;
import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkText;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.selection.PatternMisfits;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.filter.Filter;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.TableKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only {@code check} asks of the source, beyond all that a start does. */
record Review(List<CheckCommand.Table> tables, List<CheckCommand.Dangling> dangling) {
    /** The start of a note whose end is an entry for the file. */
    static final String MISFIT = "For a table that lacks its pattern's column, add ";

    /** Adds its notes and problems to the preflight's. */
    static Review of(Pipeline pipeline, Preflight preflight, boolean counts) {
        Review review = new Review(new ArrayList<>(), new ArrayList<>());
        Findings findings = preflight.findings();
        boolean lacksColumn =
                findings.problems().stream().anyMatch(problem -> problem.code() == ErrorCode.UNKNOWN_COLUMN);
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin();
                PlainDatabase plain = counts ? Engines.openPlainSource(pipeline.source()) : null) {
            preflight.parts().stream()
                    .flatMap(part -> part.stored().written().stream())
                    .flatMap(progress -> Stream.ofNullable(progress.sourceTime()))
                    .max(Comparator.naturalOrder())
                    .flatMap(readUpTo -> new Findings()
                            .find(() -> source.logWarning(Duration.between(readUpTo, Instant.now())))
                            .flatMap(warning -> warning))
                    .ifPresent(warning -> findings.note("Warning: " + warning));
            LinkCatalog catalog = source.links();
            LinkText text = LinkText.of(source);
            KeyGraph keys = keysOf(preflight, catalog);
            for (Preflight.Part part : preflight.parts()) {
                PipelineScope block = part.block();
                Scope scope = part.scope().wanted();
                Consumer<String> notes =
                        note -> findings.note(block.label() == null ? note : block.label() + ": " + note);
                if (lacksColumn || !part.leftOut().isEmpty()) {
                    PatternMisfits.entriesFor(block.name(), block.tables(), source)
                            .forEach(entry -> notes.accept(MISFIT + "`%s`".formatted(entry)));
                }
                Map<TableName, Long> rows = new HashMap<>();
                if (part.planned()) {
                    LinkAdvice advice = new LinkAdvice(scope, keys, catalog, text);
                    advice.notes().forEach(notes);
                    MaskAdvice.notes(scope, block.maskKey(), source).forEach(notes);
                    findings.attempt(
                            () -> {
                                if (plain != null) {
                                    scope.tables()
                                            .forEach(table -> rows.put(
                                                    table.name(), plain.count(PlainTable.ofSource(scope, table))));
                                }
                                review.dangling.addAll(advice.dangling(plain, block.label()));
                            },
                            block::blame);
                } else if (counts) {
                    notes.accept("Nothing is counted until every table can be planned");
                }
                scope.tables().forEach(table -> review.tables.add(describe(table, part, rows.get(table.name()))));
            }
        }
        return review;
    }

    /** Includes the keys of the parents that no scope takes, which say how a link to them is written. */
    private static KeyGraph keysOf(Preflight preflight, LinkCatalog catalog) {
        Map<TableName, TableKeys> keys = new HashMap<>(catalog.keys(preflight.parts().stream()
                .flatMap(part -> part.scope().wanted().tables().stream())
                .map(TablePlan::name)
                .distinct()
                .toList()));
        keys.putAll(catalog.keys(keys.values().stream()
                .flatMap(table -> table.foreignKeys().stream())
                .map(ForeignKey::parent)
                .filter(parent -> !keys.containsKey(parent))
                .distinct()
                .toList()));
        return new KeyGraph(keys);
    }

    private static CheckCommand.Table describe(TablePlan table, Preflight.Part part, @Nullable Long rows) {
        Filter filter = table.filter();
        Membership membership = table.membership();
        Filter also = membership == null ? null : membership.also();
        return new CheckCommand.Table(
                table.name().toString(),
                table.output().keyColumns().stream().map(Column::name).toList(),
                table.output().columnNames(),
                masksOf(table),
                filter == null ? null : filter.sql(),
                filter == null || table.copyOnly() ? null : filter.condition().needsSource() ? "source" : "penstock",
                also == null ? null : also.sql(),
                membership == null
                        ? List.of()
                        : membership.family().into(table.name()).stream()
                                .sorted(Comparator.comparing(Link::toString))
                                .map(Review::describe)
                                .toList(),
                part.estimatedRows().get(table.name()),
                rows,
                table.copyOnly(),
                part.block().label());
    }

    private static Map<String, String> masksOf(TablePlan table) {
        Map<String, String> masks = new LinkedHashMap<>();
        for (String column : table.output().columnNames()) {
            ColumnMask mask = table.concealment().maskOf(column);
            if (mask != null) {
                masks.put(column, mask.mask().toString());
            }
        }
        return masks;
    }

    private static CheckCommand.TableLink describe(Link link) {
        return new CheckCommand.TableLink(
                LinkText.keyOf(link.kind()),
                link.from().toString(),
                Join.of(link).toColumns(),
                Join.of(link).fromColumns(),
                link.trusted());
    }
}
