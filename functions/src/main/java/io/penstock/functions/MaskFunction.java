package io.penstock.functions;

import io.penstock.functions.mask.Masker;
import io.penstock.functions.mask.StreamMasker;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a {@link StreamMasker}. It has no state, so a job can gain or lose it between two runs. */
final class MaskFunction implements FlatMapFunction<Element, Element> {
    private static final long serialVersionUID = 1L;

    private final StreamMasker.Stage stage;
    private final Scopes scopes;
    private final Password key;
    private transient @Nullable StreamMasker masker;

    MaskFunction(StreamMasker.Stage stage, Scopes scopes, Password key) {
        this.stage = stage;
        this.scopes = scopes;
        this.key = key;
    }

    @Override
    public void flatMap(Element element, Collector<Element> out) {
        if (masker == null) {
            masker = new StreamMasker(stage, scopes, new Masker(key));
        }
        Element masked;
        try {
            masked = masker.apply(element);
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
        if (masked != null) {
            out.collect(masked);
        }
    }
}
