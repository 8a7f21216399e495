package io.penstock.sources.mysql.shared.statement;

import io.penstock.model.error.Findings;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Cascaded;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a listener what the deletes and updates of one parent have done to the captured tables.
 *
 * @param <I> an image of one of the parent's rows
 */
public final class CascadeReporter<I> {
    /** Reads one column of the parent. */
    public interface Reader<I> {
        /** Returns a cell that is absent if the image does not tell. */
        byte[] cellOf(I image);
    }

    /** Makes the readers, whose cells are spelled as those of the captured table's column. */
    public interface Readers<I> {
        Reader<I> of(Cascade.Source source, Column column);
    }

    /** @param readers one for each of the cascade's sources; none if it describes the parent with other columns */
    private record Route<I>(Cascade cascade, TableName child, List<Reader<I>> readers) {}

    private final CapturedTables captured;
    private final List<Route<I>> routes = new ArrayList<>();

    /** @param width how many columns the parent's rows have */
    public CascadeReporter(CapturedTables captured, TableName parent, int width, Readers<I> readers) {
        this.captured = captured;
        List<Cascade> cascades = captured.cascadesFrom(parent);
        // After DDL on a parent, the description with as many columns is the one of its time.
        Set<List<Object>> fitting = cascades.stream()
                .filter(cascade -> cascade.parentColumns() == width)
                .map(Cascade::identity)
                .collect(Collectors.toSet());
        for (Cascade cascade : cascades) {
            boolean fits = cascade.parentColumns() == width;
            if (fits || !fitting.contains(cascade.identity())) {
                TableName child = TableName.parse(cascade.captured());
                routes.add(new Route<>(
                        cascade, child, fits ? readersOf(cascade, captured.planOf(child), readers) : List.of()));
            }
        }
    }

    /** Returns whether a delete, or else an update, can set off any cascade. */
    public boolean concerns(boolean deleted) {
        return routes.stream().anyMatch(route -> route.cascade().isSetOff(deleted, place -> true));
    }

    /** Returns whether the rows of a delete say more than that there was one. */
    public boolean readsDeletedRows() {
        return routes.stream()
                .anyMatch(
                        route -> route.cascade().onDelete() && !route.readers().isEmpty());
    }

    /** Reports one row, which has no image afterwards if it was deleted. It throws a problem for each table that must be copied again. */
    public void report(I before, @Nullable I after, IntPredicate changedPlaces, LogReader.Listener listener) {
        report(after == null, changedPlaces, route -> tell(route, before, after, changedPlaces, listener));
    }

    /** Reports an event whose rows were not read. */
    public void reportUnread(boolean deleted, LogReader.Listener listener) {
        report(deleted, place -> true, route -> tell(route, null, null, place -> true, listener));
    }

    private void report(boolean deleted, IntPredicate changedPlaces, Predicate<Route<I>> isFollowed) {
        Findings findings = new Findings();
        for (Route<I> route : routes) {
            if (route.cascade().isSetOff(deleted, changedPlaces) && !isFollowed.test(route)) {
                findings.problem(route.cascade().problem(deleted));
            }
        }
        findings.throwAllProblems();
    }

    private boolean tell(
            Route<I> route,
            @Nullable I before,
            @Nullable I after,
            IntPredicate changedPlaces,
            LogReader.Listener listener) {
        Cascade.Key key = route.cascade().key();
        if (key == null) {
            return false;
        }
        TablePlan child = captured.planOf(route.child());
        Set<String> columns = Set.copyOf(key.columns());
        if (!key.isDirect()) {
            return listener.cascade(child, new Cascaded(key.parent(), columns, null, null));
        } else if (before == null || route.readers().isEmpty()) {
            return false;
        }
        byte[][] from = new byte[child.source().columns().size()][];
        Arrays.fill(from, Row.ABSENT);
        byte[][] to = from.clone();
        boolean isTold = true;
        for (int index = 0; index < key.columns().size(); index++) {
            int place = child.source().columnNames().indexOf(key.columns().get(index));
            Reader<I> reader = route.readers().get(index);
            from[place] = reader.cellOf(before);
            to[place] =
                    after != null && changedPlaces.test(key.sources().get(index).place())
                            ? reader.cellOf(after)
                            : from[place];
            if (new Row(from).isNull(place)) {
                // No row refers to a value that has a NULL.
                return true;
            }
            // The rows that a cascade has set to NULL cannot be found by that value.
            isTold &= new Row(from).hasValue(place) && new Row(to).hasValue(place);
        }
        return isTold
                && listener.cascade(
                        child, new Cascaded(key.parent(), columns, new Row(from), after == null ? null : new Row(to)));
    }

    private static <I> List<Reader<I>> readersOf(Cascade cascade, TablePlan child, Readers<I> readers) {
        Cascade.Key key = cascade.key();
        List<String> names = child.source().columnNames();
        return key == null || !names.containsAll(key.columns())
                ? List.of()
                : IntStream.range(0, key.sources().size())
                        .mapToObj(index -> readers.of(
                                key.sources().get(index),
                                child.source()
                                        .columns()
                                        .get(names.indexOf(key.columns().get(index)))))
                        .toList();
    }
}
