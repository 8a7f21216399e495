package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.manifest.Json;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.util.Optional;

/** Reads the objects that lie beside a chain and are no part of it. */
final class SideFile {
    private static final int MAX_BYTES = 16 << 20;

    private SideFile() {}

    static <T> Optional<T> read(Backup backup, String key, Class<T> type, int format) {
        String name = backup.location() + "/" + key;
        try {
            Optional<byte[]> bytes = backup.store().read(key, MAX_BYTES);
            return bytes.isEmpty() ? Optional.empty() : Optional.of(Json.read(bytes.get(), type, format, name));
        } catch (IOException | Damage e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE, "Cannot read %s: it is damaged. Delete it.".formatted(name), e);
        }
    }
}
