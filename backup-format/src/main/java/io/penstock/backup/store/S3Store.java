package io.penstock.backup.store;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.Md5Utils;

/** Objects under a prefix of a bucket, on Amazon S3 or a server that speaks its protocol. */
final class S3Store implements Store {
    private static final Duration RACE_LIMIT = Duration.ofSeconds(30);

    private final StoreLocation location;
    private final String bucket;
    private final String prefix;
    private @Nullable S3Client client;
    private boolean closed;

    S3Store(StoreLocation location, String bucket) {
        this.location = location;
        this.bucket = bucket;
        this.prefix = Keys.prefixOf(location.path());
    }

    @Override
    public Optional<byte[]> read(String key, int limitBytes) {
        String name = nameOf(key);
        int mostBytes = Contents.oneMoreThan(limitBytes);
        try {
            return Optional.of(client().getObject(
                            request -> request.bucket(bucket).key(name),
                            (response, body) -> readBody(response, body, mostBytes)));
        } catch (NoSuchKeyException e) {
            return Optional.empty();
        } catch (SdkException e) {
            throw S3Errors.translate(S3Errors.Action.READ, location, key, e);
        }
    }

    @Override
    public boolean create(String key, byte[] bytes) {
        PutObjectRequest request = putRequest(key, bytes).ifNoneMatch("*").build();
        // The deadline begins with the first conflict, so that one slow request does not use it up.
        Deadline deadline = null;
        while (true) {
            try {
                client().putObject(request, bodyOf(bytes));
                return true;
            } catch (SdkException e) {
                if (S3Errors.isNotImplemented(e)) {
                    throw CreateOnlyProbe.refusal(location, "the server does not implement create-only writes");
                }
                PenstockException failure = writeFailure(key, e);
                if (failure.code() != ErrorCode.UNREACHABLE) {
                    throw failure;
                }
                // A lost race may look like a fault, and the retry after a lost reply looks like a lost race.
                Optional<byte[]> stored = readBack(key, bytes.length, failure);
                if (stored.isPresent()) {
                    return Arrays.equals(bytes, stored.get());
                }
                // The rival's write is still under way, or came to nothing.
                deadline = deadline == null ? Deadline.after(RACE_LIMIT) : deadline;
                if (!S3Errors.isLostRace(e) || !deadline.pause()) {
                    throw failure;
                }
            }
        }
    }

    @Override
    public void replace(String key, byte[] bytes) {
        PutObjectRequest request = putRequest(key, bytes).build();
        try {
            client().putObject(request, bodyOf(bytes));
        } catch (SdkException e) {
            throw writeFailure(key, e);
        }
    }

    @Override
    public List<String> list(String folder) {
        String start = prefix + Keys.prefixOf(folder);
        try {
            // Without the encoding, a foreign name with a control character would break the reply's XML.
            return client()
                    .listObjectsV2Paginator(
                            request -> request.bucket(bucket).prefix(start).encodingType(EncodingType.URL))
                    .contents()
                    .stream()
                    .filter(object -> !isFolderMarker(object))
                    .map(object -> object.key().substring(prefix.length()))
                    .filter(key -> !Keys.isScratch(key))
                    .sorted()
                    .toList();
        } catch (SdkException e) {
            throw S3Errors.translate(S3Errors.Action.LIST, location, folder, e);
        }
    }

    @Override
    public void delete(String key) {
        String name = nameOf(key);
        try {
            client().deleteObject(request -> request.bucket(bucket).key(name));
        } catch (NoSuchKeyException e) {
            // Amazon reports success here, but not every server does.
        } catch (SdkException e) {
            throw S3Errors.translate(S3Errors.Action.DELETE, location, key, e);
        }
    }

    @Override
    public void requireCreateOnlyWrites() {
        CreateOnlyProbe.run(this, location);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
            client = null;
        }
    }

    /** The client is made on first use, since finding the region may take a request. */
    private synchronized S3Client client() {
        if (closed) {
            throw new IllegalStateException("Cannot use " + location + ": it is closed");
        }
        if (client == null) {
            client = S3Clients.create(location);
        }
        return client;
    }

    private PenstockException writeFailure(String key, SdkException cause) {
        PenstockException failure = S3Errors.translate(S3Errors.Action.WRITE, location, key, cause);
        if (failure.code() == ErrorCode.MISSING_GRANT) {
            // Some servers take a write to a missing bucket as a request to make it, and deny that.
            try {
                read(key, 0);
            } catch (PenstockException e) {
                return e.code() == ErrorCode.UNKNOWN_BACKUP ? e : failure;
            }
        }
        return failure;
    }

    private Optional<byte[]> readBack(String key, int limitBytes, PenstockException writeFailure) {
        try {
            return read(key, limitBytes);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.UNREACHABLE) {
                throw e;
            }
            writeFailure.addSuppressed(e);
            throw writeFailure;
        }
    }

    private String nameOf(String key) {
        return prefix + Keys.requireValid(key);
    }

    /** Content-MD5 is the one checksum that every server checks, and Object Lock demands one. */
    private PutObjectRequest.Builder putRequest(String key, byte[] bytes) {
        return PutObjectRequest.builder().bucket(bucket).key(nameOf(key)).contentMD5(Md5Utils.md5AsBase64(bytes));
    }

    /** {@link RequestBody#fromBytes} would copy the bytes. */
    private static RequestBody bodyOf(byte[] bytes) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
    }

    private static byte[] readBody(GetObjectResponse response, AbortableInputStream body, int mostBytes) {
        try {
            Long length = response.contentLength();
            byte[] bytes = length == null ? body.readNBytes(mostBytes) : Contents.read(body, length, mostBytes);
            if (bytes.length == mostBytes) {
                body.abort();
            }
            return bytes;
        } catch (IOException e) {
            throw RetryableException.create("The reply broke off", e);
        }
    }

    /** Consoles make such objects to show an empty folder. */
    private static boolean isFolderMarker(S3Object object) {
        return object.key().endsWith("/") && Long.valueOf(0).equals(object.size());
    }
}
