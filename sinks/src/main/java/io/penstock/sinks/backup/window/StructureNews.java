package io.penstock.sinks.backup.window;

import io.penstock.backup.manifest.FeatureFormat;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the structure that the open window would be published with. It is asked at every commit, and works only when something has changed. */
final class StructureNews {
    private final @Nullable FeatureFormat format;
    private final SinkContext context;
    private final SinkPosition standing;
    private List<StoredFeatures> published;
    private List<StoredFeatures> newest;
    private boolean hasNews;
    private @Nullable Blueprint blueprint;
    private @Nullable Scope scope;

    // This is the blueprint's position, until the log has reached it.
    private @Nullable Position awaited;

    StructureNews(
            @Nullable FeatureFormat format,
            SinkContext context,
            SinkPosition standing,
            List<StoredFeatures> published) {
        this.format = format;
        this.context = context;
        this.standing = standing;
        this.published = published;
        this.newest = published;
    }

    /** Returns whether the chain's newest window has another structure than a window with these tables would have now. */
    @SuppressWarnings("ReferenceEquality") // Both objects are large, and are made anew when they change.
    boolean look(Scope followed) {
        Blueprint sent = context.structure().get();
        if (sent == null || format == null) {
            return false;
        }
        boolean isOther = sent != blueprint || followed != scope;
        awaited = sent == blueprint ? awaited : standing.parse(sent.position());
        blueprint = sent;
        scope = followed;
        if (awaited != null && standing.position().contains(awaited)) {
            awaited = null;
            isOther = true;
        }
        if (isOther) {
            newest = KeptStructure.of(format, followed, sent, awaited == null, newest);
            // Numbers come back from the store in other classes than they went in, so only the text can be compared.
            hasNews = !Arrays.equals(Json.write(newest), Json.write(published));
        }
        return hasNews;
    }

    /** Returns whether the source has yet to tell its structure. A job that stopped now would leave the backup without it. */
    boolean isAwaited() {
        return format != null && context.structure().get() == null;
    }

    List<StoredFeatures> newest() {
        return newest;
    }

    /** An abridged window has its parent's structure. */
    @SuppressWarnings("ReferenceEquality")
    void notePublished(List<StoredFeatures> stored) {
        hasNews &= stored != newest;
        published = stored;
    }
}
