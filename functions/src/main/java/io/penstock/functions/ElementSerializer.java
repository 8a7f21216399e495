package io.penstock.functions;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.ElementCodec;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Elements on the network. */
public final class ElementSerializer extends ImmutableSerializer<Element> {
    private static final long serialVersionUID = 1L;

    @Override
    public Element createInstance() {
        return new Element.Commit(0, null);
    }

    @Override
    public void serialize(Element element, DataOutputView out) throws IOException {
        ElementCodec.write(element, out);
    }

    @Override
    public Element deserialize(DataInputView in) throws IOException {
        return ElementCodec.read(in);
    }

    @Override
    public TypeSerializerSnapshot<Element> snapshotConfiguration() {
        return new FormatV1();
    }

    public static final class FormatV1 extends SimpleTypeSerializerSnapshot<Element> {
        public FormatV1() {
            super(ElementSerializer::new);
        }
    }
}
