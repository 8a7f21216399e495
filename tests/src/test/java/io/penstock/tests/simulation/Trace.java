package io.penstock.tests.simulation;

import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Tells the story of a run on standard output, under {@code -Dpenstock.trace=true}. */
final class Trace {
    private static final boolean ON = Boolean.getBoolean("penstock.trace");

    private Trace() {}

    static void tell(Supplier<Object> event) {
        if (ON) {
            System.out.println(event.get() instanceof Element element ? describe(element) : event.get());
        }
    }

    private static List<String> valuesOf(Row row) {
        return IntStream.range(0, row == null ? 0 : row.size())
                .mapToObj(place -> row.isAbsent(place) ? "absent" : row.text(place))
                .toList();
    }

    private static String describe(Element element) {
        Object detail = "";
        if (element instanceof Element.Keyed row) {
            detail = "table " + row.key().table()
                    + (row.key().sizeBytes() == 0
                            ? ""
                            : " key " + row.key().values().text(0))
                    + (row instanceof Element.Write write
                            ? " " + write.move() + " " + write.horizon() + " " + valuesOf(write.row())
                            : "");
        } else if (element instanceof Element.Begin begin) {
            detail = ModelPosition.numberOf(begin.transaction());
        } else if (element instanceof Element.Schema schema) {
            detail = ScopeDefinition.of(schema.plans()).staleTables();
        } else if (element instanceof Element.Resume resume) {
            detail = ScopeDefinition.of(resume.start().plans()).staleTables() + " " + resume.start();
        }
        return "  %s %d %s".formatted(element.kind(), element.scope(), detail);
    }
}
