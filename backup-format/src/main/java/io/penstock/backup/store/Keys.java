package io.penstock.backup.store;

import java.util.UUID;

/** What a key may look like, in any store. */
final class Keys {
    /** Holds a store's unfinished files and probes, and is never listed. */
    static final String SCRATCH_FOLDER = ".penstock-tmp";

    private Keys() {}

    /** A key may come from a manifest, so it must not be able to name anything outside the store. */
    static boolean isValid(String key) {
        for (String part : key.split("/", -1)) {
            if (part.isEmpty() || part.equals(".") || part.equals("..")) {
                return false;
            }
        }
        return key.indexOf('\\') < 0 && key.indexOf('\0') < 0;
    }

    static String requireValid(String key) {
        if (!isValid(key)) {
            throw new IllegalArgumentException(
                    "Invalid key '%s': it must be relative, with no backslash and no empty, . or .. part"
                            .formatted(key));
        }
        return key;
    }

    /** Returns what the keys under a folder start with. The empty folder is the whole store. */
    static String prefixOf(String folder) {
        if (folder.isEmpty()) {
            return "";
        }
        return requireValid(folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder) + "/";
    }

    static String newScratchKey() {
        return SCRATCH_FOLDER + "/" + UUID.randomUUID();
    }

    static boolean isScratch(String key) {
        return key.startsWith(SCRATCH_FOLDER + "/");
    }
}
