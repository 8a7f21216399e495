package io.penstock.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the files and folders that Penstock makes. Flink and RocksDB take no such setting, so they are given
 * private folders to write in, and the launcher narrows the umask for them.
 */
public final class FileRights {
    private static final int OWNER = 0b111_000_000;
    private static final int EXECUTE = 0b001_001_001;
    private static final int WRITE_BY_ANYONE = 0b000_000_010;
    private static final int FIRST_BIT = 0b100_000_000;

    /** The user's own umask, where the launcher has replaced it. */
    private static final @Nullable Integer USER_UMASK = Integer.getInteger("penstock.umask");

    public static final FileRights PRIVATE = new FileRights(OWNER);

    private final int mode;

    private FileRights(int mode) {
        this.mode = mode;
    }

    /** Returns the rights of a directory that the user may have made for sharing, within the user's umask. They are private if it is not there. */
    public static FileRights of(Path directory) throws IOException {
        try {
            int mode = Files.getPosixFilePermissions(directory).stream()
                    .mapToInt(FileRights::bit)
                    .sum();
            return new FileRights(OWNER | (mode & ~WRITE_BY_ANYONE));
        } catch (NoSuchFileException e) {
            return PRIVATE;
        }
    }

    public Path createDirectory(Path folder) throws IOException {
        undoLaunchersUmask(Files.createDirectory(folder, attribute(mode)), mode);
        return folder;
    }

    /** Makes the folder and its parents private, unless they are there. */
    public static Path createPrivateDirectories(Path folder) throws IOException {
        return Files.isDirectory(folder) ? folder : Files.createDirectories(folder, attribute(OWNER));
    }

    /** The file must be new. */
    public FileChannel createFile(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, Set.of(CREATE_NEW, WRITE), attribute(mode & ~EXECUTE));
        try {
            undoLaunchersUmask(file, mode & ~EXECUTE);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** A file of that name is replaced, so that its rights are not kept. */
    public Path write(Path file, String text) throws IOException {
        Files.deleteIfExists(file);
        try (OutputStream out = Channels.newOutputStream(createFile(file))) {
            out.write(text.getBytes(UTF_8));
        }
        return file;
    }

    /** Narrows the rights of a folder that a library has made. */
    public static void makePrivate(Path folder) throws IOException {
        Files.setPosixFilePermissions(folder, permissions(OWNER));
    }

    private static void undoLaunchersUmask(Path made, int wanted) throws IOException {
        if (USER_UMASK != null && (wanted & ~OWNER & ~USER_UMASK) != 0) {
            // Unlike the call for permissions, this one keeps the bit by which a folder passes its group on.
            int inherited = (int) Files.getAttribute(made, "unix:mode");
            Files.setAttribute(made, "unix:mode", inherited | (wanted & ~USER_UMASK));
        }
    }

    private static FileAttribute<Set<PosixFilePermission>> attribute(int mode) {
        return PosixFilePermissions.asFileAttribute(permissions(mode));
    }

    private static Set<PosixFilePermission> permissions(int mode) {
        return Arrays.stream(PosixFilePermission.values())
                .filter(permission -> (mode & bit(permission)) != 0)
                .collect(Collectors.toSet());
    }

    /** The permissions are declared in the order of their bits. */
    private static int bit(PosixFilePermission permission) {
        return FIRST_BIT >> permission.ordinal();
    }
}
