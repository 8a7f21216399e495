package io.penstock.backup.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import io.penstock.model.access.FileRights;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Objects as files. Each is written and synced in the scratch folder, and only then given its name: by a hard link,
 * which fails if the name is taken, or by a rename, which does not. They get the rights of the root, which
 * is private unless the user has made it.
 */
final class DirectoryStore implements Store {
    private static final int MAX_WRITE_ATTEMPTS = 100;
    // Java gives these errors no class of their own.
    private static final Set<String> DENIALS = Set.of("Read-only file system", "Operation not permitted");
    private static final Set<String> NO_HARD_LINKS =
            Set.of("Operation not permitted", "Operation not supported", "Function not implemented");

    private interface Naming {
        void name(Path finished, Path file) throws IOException;
    }

    private final StoreLocation location;
    private final Path root;
    private final ScratchSweeper sweeper;

    DirectoryStore(StoreLocation location) {
        this.location = location;
        this.root = Path.of(location.path());
        this.sweeper = new ScratchSweeper(root.resolve(Keys.SCRATCH_FOLDER));
    }

    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        Path file = fileOf(key);
        int mostBytes = Contents.oneMoreThan(limitBytes);
        // Opening a named pipe would wait for ever.
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (FileChannel channel = FileChannel.open(file, READ)) {
            return Optional.of(Contents.read(Channels.newInputStream(channel), channel.size(), mostBytes));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        Path file = fileOf(key);
        try {
            try {
                write(file, bytes, this::link);
            } catch (FileAlreadyExistsException e) {
                // The same bytes are an earlier attempt's, which may have died before it synced the name.
                if (!Arrays.equals(bytes, read(key, bytes.length).orElse(null))) {
                    return false;
                }
            }
            syncFoldersOf(file);
            return true;
        } catch (IOException e) {
            throw failure("write", file, e);
        }
    }

    @Override
    public void replace(String key, byte[] bytes) {
        Path file = fileOf(key);
        try {
            write(file, bytes, (finished, target) -> Files.move(finished, target, ATOMIC_MOVE));
            syncFoldersOf(file);
        } catch (IOException e) {
            throw failure("write", file, e);
        }
    }

    @Override
    public List<String> list(String folder) {
        Path start = root.resolve(Keys.prefixOf(folder));
        try {
            return DirectoryListing.keysUnder(root, start);
        } catch (IOException e) {
            throw failure("list", start, e);
        }
    }

    @Override
    public void delete(String key) {
        Path file = fileOf(key);
        try {
            if (!Files.isDirectory(file) && Files.deleteIfExists(file)) {
                sync(folderOf(file));
            }
        } catch (IOException e) {
            throw failure("delete", file, e);
        }
        Path folder = folderOf(file);
        while (!folder.equals(root) && removeIfEmpty(folder)) {
            folder = folderOf(folder);
        }
    }

    @Override
    public void requireCreateOnlyWrites() {
        CreateOnlyProbe.run(this, location);
    }

    @Override
    public void close() {}

    private void write(Path file, byte[] bytes, Naming naming) throws IOException {
        sweeper.sweepIfDue();
        for (int attempt = 1; ; attempt++) {
            Path scratch = root.resolve(Keys.newScratchKey());
            try {
                FileRights rights = FileRights.of(root);
                makeFolder(folderOf(scratch), rights);
                writeAndSync(scratch, bytes, rights);
                makeFolder(folderOf(file), rights);
                naming.name(scratch, file);
                return;
            } catch (NoSuchFileException e) {
                // A delete took a folder while it was still empty, or a sweep took the scratch file.
                if (attempt == MAX_WRITE_ATTEMPTS) {
                    throw e;
                }
            } finally {
                ScratchSweeper.discard(scratch);
            }
        }
    }

    private void link(Path finished, Path file) throws IOException {
        try {
            Files.createLink(file, finished);
        } catch (FileSystemException e) {
            if (NO_HARD_LINKS.contains(String.valueOf(e.getReason()))) {
                throw CreateOnlyProbe.refusal(location, "a hard link failed (%s)".formatted(e.getReason()));
            }
            throw e;
        }
    }

    private static void writeAndSync(Path file, byte[] bytes, FileRights rights) throws IOException {
        try (FileChannel channel = rights.createFile(file)) {
            int written = 0;
            while (written < bytes.length) {
                int count = Math.min(Contents.SLICE_BYTES, bytes.length - written);
                written += channel.write(ByteBuffer.wrap(bytes, written, count));
            }
            channel.force(true);
        }
    }

    /** Unlike {@link Files#createDirectories}, it syncs what it makes and bears a concurrent removal. */
    private static void makeFolder(Path folder, FileRights rights) throws IOException {
        if (Files.exists(folder)) {
            return;
        }
        makeFolder(folderOf(folder), rights);
        try {
            rights.createDirectory(folder);
        } catch (FileAlreadyExistsException e) {
            return;
        }
        sync(folderOf(folder));
    }

    /** Syncs all of the folders, since another writer may have made one and not yet synced it. */
    private void syncFoldersOf(Path file) throws IOException {
        for (Path entry = file; !entry.equals(root); entry = folderOf(entry)) {
            sync(folderOf(entry));
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        } catch (NoSuchFileException e) {
            // The folder was emptied and removed, so nothing is left to keep.
        }
    }

    private static boolean removeIfEmpty(Path folder) {
        try {
            return Files.isDirectory(folder, NOFOLLOW_LINKS) && Files.deleteIfExists(folder);
        } catch (IOException e) {
            return false;
        }
    }

    private Path fileOf(String key) {
        return root.resolve(Keys.requireValid(key));
    }

    private static Path folderOf(Path entry) {
        return requireNonNull(entry.getParent());
    }

    private static PenstockException failure(String action, Path path, IOException cause) {
        Path folder = cause instanceof NotDirectoryException ? path : path.getParent();
        for (Path above = folder; above != null; above = above.getParent()) {
            if (Files.isRegularFile(above)) {
                return new PenstockException(
                        ErrorCode.UNKNOWN_BACKUP,
                        "Cannot %s %s: %s is a file, not a directory. Correct the location, or move that file."
                                .formatted(action, path, above),
                        cause);
            }
        }
        String reason = cause instanceof FileSystemException refusal ? refusal.getReason() : cause.getMessage();
        if (cause instanceof AccessDeniedException || (reason != null && DENIALS.contains(reason))) {
            return new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    "Cannot %s %s: %s. Give the user %s access to the directory."
                            .formatted(
                                    action,
                                    path,
                                    reason == null ? "Permission denied" : reason,
                                    System.getProperty("user.name")),
                    cause);
        }
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot %s %s: %s. Check that the disk is mounted and has room, and run again."
                        .formatted(action, path, reason == null ? cause : reason),
                cause);
    }
}
