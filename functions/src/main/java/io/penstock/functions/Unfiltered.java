package io.penstock.functions;

import io.penstock.model.RowLookup;
import io.penstock.model.stream.Element;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/** The scope function of tables whose every row is held. */
final class Unfiltered implements FlatMapFunction<Element, Element> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Element element, Collector<Element> out) {
        if (element instanceof Element.Change change) {
            out.collect(
                    ScopeRules.apply(change, Holding.HELD, Unfiltered::readBack).write());
        } else if (!(element instanceof Element.Marker)) {
            out.collect(element);
        }
    }

    private static RowLookup.Result readBack() {
        throw new IllegalStateException("This source's changes must be whole enough to need no read-back");
    }
}
