package io.penstock.job.pipeline;

import io.penstock.job.engines.Engines;
import io.penstock.model.access.Endpoint;
import java.util.List;

/** The keys under {@code source} that are not about logging in. */
final class SourceBlock {
    private static final String PUBLICATION = "publication";
    private static final String COPY_RATE = "copy-rows-per-second";

    private static final String SCHEMA_CHANGES = "schema-changes";
    static final List<String> KEYS = List.of(PUBLICATION, COPY_RATE, SCHEMA_CHANGES);

    private SourceBlock() {}

    /** The key is another way to write the URL's parameter. */
    static Endpoint withPublication(Entry block, Endpoint source) {
        Entry publication = block.entries().get(PUBLICATION);
        if (publication == null) {
            return source;
        } else if (!Engines.urlRulesOf(source.engine()).own().contains(PUBLICATION)) {
            throw publication.error("a %s source has no publications. Remove the key.".formatted(source.engine()));
        } else if (source.parameters().containsKey(PUBLICATION)) {
            throw publication.error("the source's url names a publication already. Give only one.");
        }
        return source.withParameter(PUBLICATION, publication.text());
    }

    /** Returns zero for no limit. */
    static long copyRowsPerSecond(Entry block) {
        return BackupBlock.bound(
                block.entries().get(COPY_RATE), 0, text -> Long.parseLong(text.replace("_", "")), "5000");
    }

    static boolean followsDdl(Entry block) {
        Entry setting = block.entries().get(SCHEMA_CHANGES);
        return setting == null || setting.oneOf(new Boolean[] {true, false}, follows -> follows ? "follow" : "stop");
    }
}
