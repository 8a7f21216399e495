package io.penstock.functions.mask;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.penstock.model.mask.JsonPath;
import io.penstock.model.mask.Mask;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How many of a path's steps lead to the value at hand. */
public record PathProgress(List<JsonPath.Step> steps, int taken, Mask mask) {
    /** Returns whether the text is a document with a value at the path. */
    public static boolean reachesAny(Mask.AtPath at, String document) {
        try (JsonParser parser = Documents.JSON.createParser(document)) {
            return parser.nextToken() != null && new PathProgress(at.path().steps(), 0, at.mask()).reachesAny(parser);
        } catch (IOException quotesTheValue) {
            return false;
        }
    }

    boolean hasArrived() {
        return taken == steps.size();
    }

    /** Returns whether the path says that there is an object here. One that takes any member also meets that object's neighbours. */
    boolean expectsObject() {
        return !hasArrived()
                && mask.hides()
                && (taken == 0
                        || steps.get(taken - 1).isElement()
                        || steps.get(taken - 1).name() != null);
    }

    /** A step into a member also passes through an array, so that a list in place of one object hides nothing from it. */
    @Nullable
    PathProgress into(boolean isElement, String child) {
        if (hasArrived() || (isElement && !steps.get(taken).isElement())) {
            return this;
        }
        JsonPath.Step step = steps.get(taken);
        return step.isElement() == isElement && step.leadsTo(child) ? new PathProgress(steps, taken + 1, mask) : null;
    }

    /** One value in place of a list counts as each of its elements. */
    PathProgress pastArrays() {
        return hasArrived() || !steps.get(taken).isElement()
                ? this
                : new PathProgress(steps, taken + 1, mask).pastArrays();
    }

    private boolean reachesAny(JsonParser parser) throws IOException {
        boolean isArray = parser.currentToken() == JsonToken.START_ARRAY;
        PathProgress here = isArray ? this : pastArrays();
        if (here.hasArrived() || !parser.currentToken().isStructStart()) {
            return here.hasArrived();
        }
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            PathProgress next = here.into(isArray, isArray ? Integer.toString(index) : parser.currentName());
            if (!isArray) {
                parser.nextToken();
            }
            if (next == null) {
                parser.skipChildren();
            } else if (next.reachesAny(parser)) {
                return true;
            }
        }
        return false;
    }
}
