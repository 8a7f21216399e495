package io.penstock.backup.manifest;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Partition;
import io.penstock.model.structure.TableClause;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Feature} as JSON. The simple name of its record and those of its components are stored, so none may be renamed. */
public final class FeatureFormat implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final List<Class<? extends Feature>> OF_EVERY_ENGINE = List.of(
            Feature.Columns.class,
            Feature.NotNull.class,
            Feature.Worded.class,
            Feature.Index.class,
            Feature.Default.class,
            Feature.Check.class,
            Feature.ForeignKey.class,
            Feature.Uncarried.class,
            Feature.Other.class,
            Partition.class,
            Partition.Part.class,
            TableClause.class);

    private final List<Class<? extends Feature>> kinds;
    private transient volatile @Nullable JsonMapper mapper;

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "record")
    private interface Named {}

    /** Also takes the kinds that only some engine has. */
    public FeatureFormat(List<Class<? extends Feature>> ofEngines) {
        this.kinds = Stream.concat(OF_EVERY_ENGINE.stream(), ofEngines.stream()).toList();
    }

    public List<Class<? extends Feature>> kinds() {
        return kinds;
    }

    public JsonNode write(Feature feature) {
        return mapper().valueToTree(feature);
    }

    public Feature read(JsonNode stored) {
        try {
            return mapper().treeToValue(stored, Feature.class);
        } catch (JsonProcessingException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the structure in the backup. Use the release that wrote it, or restore with `--create keys`.",
                    e);
        }
    }

    private JsonMapper mapper() {
        JsonMapper made = mapper;
        if (made == null) {
            made = JsonMapper.builder()
                    .addMixIn(Feature.class, Named.class)
                    .registerSubtypes(kinds.stream()
                            .map(kind -> new NamedType(kind, kind.getSimpleName()))
                            .toArray(NamedType[]::new))
                    .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
                    .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                    .build();
            mapper = made;
        }
        return made;
    }
}
