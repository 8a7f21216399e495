package io.penstock.functions.sequencer;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Marker;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Gives every lane its own copy of each marker, on the same channel as its rows. */
public final class MarkerFanOut extends RichFlatMapFunction<Element, Element> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Element element, Collector<Element> out) {
        if (element instanceof Marker marker) {
            int lanes = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
            for (int lane = 0; lane < lanes; lane++) {
                out.collect(new Marker(marker.sequence(), lane, lanes, marker.raisedGenerations(), marker.plans()));
            }
        } else {
            out.collect(element);
        }
    }
}
