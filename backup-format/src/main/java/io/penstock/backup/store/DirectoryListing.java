package io.penstock.backup.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Collects the keys under a folder while others write and delete in it. It follows links, as a read does. */
final class DirectoryListing extends SimpleFileVisitor<Path> {
    private final Path root;
    private final List<String> keys = new ArrayList<>();

    private DirectoryListing(Path root) {
        this.root = root;
    }

    static List<String> keysUnder(Path root, Path folder) throws IOException {
        if (Files.isRegularFile(root)) {
            throw new NotDirectoryException(root.toString());
        }
        if (Files.isRegularFile(folder)) {
            return List.of();
        }
        DirectoryListing listing = new DirectoryListing(root);
        Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, listing);
        return listing.keys.stream().sorted().toList();
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
        String key = root.relativize(file).toString().replace(File.separatorChar, '/');
        if (!Keys.isScratch(key)) {
            keys.add(key);
        }
        return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
        // The top of a volume has a lost+found that only root may open.
        if (failure instanceof NoSuchFileException
                || failure instanceof FileSystemLoopException
                || file.equals(root.resolve("lost+found"))
                || file.equals(root.resolve(Keys.SCRATCH_FOLDER))) {
            return FileVisitResult.CONTINUE;
        }
        throw failure;
    }
}
