package io.penstock.tests.servers;

import static io.penstock.tests.servers.Ports.LOOPBACK;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS, with one bucket. It holds writes back until it is about 15 seconds old, so ask for it early. */
public final class S3Server {
    public static final String BUCKET = "backups";
    /** An access key that may only read and list. Its secret is {@link #secretOf} it. */
    public static final String READER = "reader";

    private static final String VERSION = "4.18";
    private static final String REGION = "us-east-1";
    private static final String ADMIN = "admin";
    // Not the admin, for whom the server would make any bucket that is missing.
    private static final String WRITER = "writer";

    private final Path folder = Folders.createTemporary("penstock-s3-");
    private final int port = Ports.pick();
    private final String secret = UUID.randomUUID().toString();
    private final AtomicInteger locations = new AtomicInteger();
    private final List<Path> sockets = new ArrayList<>();

    private Daemon daemon;

    private S3Server() {}

    static S3Server start() {
        Path installation = Conda.install("seaweedfs", VERSION);
        S3Server server = new S3Server();
        Daemon daemon = new Daemon("seaweedfs", server.command(installation), server.folder);
        server.daemon = daemon;
        Runtime.getRuntime().addShutdownHook(new Thread(() -> server.remove(daemon), "close-s3"));
        daemon.start();
        System.setProperty("aws.accessKeyId", WRITER);
        System.setProperty("aws.secretAccessKey", server.secretOf(WRITER));
        System.setProperty("aws.region", REGION);
        System.setProperty("aws.disableEc2Metadata", "true");
        try (S3Client admin = server.newAdminClient()) {
            daemon.retry("making a bucket", () -> admin.createBucket(request -> request.bucket(BUCKET)));
            daemon.retry(
                    "a first write",
                    () -> admin.putObject(request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("1")));
        }
        return server;
    }

    /** Crashes it with SIGKILL, and waits until it takes writes again. */
    public void restart() {
        daemon.start();
        try (S3Client admin = newAdminClient()) {
            daemon.retry(
                    "a write",
                    () -> admin.putObject(request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("1")));
        }
    }

    /** A prefix that nothing has used, with the endpoint and the region. */
    public String newLocation() {
        return "s3://%s/test-%d?endpoint=%s&region=%s"
                .formatted(BUCKET, locations.incrementAndGet(), endpoint(), REGION);
    }

    /** What a child process needs to log in. */
    public Map<String, String> environment() {
        return Map.of(
                "AWS_ACCESS_KEY_ID",
                WRITER,
                "AWS_SECRET_ACCESS_KEY",
                secretOf(WRITER),
                "AWS_REGION",
                REGION,
                "AWS_EC2_METADATA_DISABLED",
                "true");
    }

    public URI endpoint() {
        return URI.create("http://" + LOOPBACK + ":" + port);
    }

    public String secretOf(String accessKey) {
        return accessKey + "-" + secret;
    }

    /** For what a store would not do, such as writing an odd name. The caller closes it. */
    public S3Client newAdminClient() {
        return S3Client.builder()
                .endpointOverride(endpoint())
                .forcePathStyle(true)
                .region(Region.of(REGION))
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ADMIN, secretOf(ADMIN))))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .overrideConfiguration(limits ->
                        limits.apiCallTimeout(Duration.ofSeconds(30)).retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
    }

    private ProcessBuilder command(Path installation) {
        List<String> args = new ArrayList<>(List.of("-logtostderr=true", "server", "-dir=" + folder, "-filer", "-s3"));
        // By default it listens on the machine's own address, and each gRPC port is 10,000 above its HTTP port.
        args.addAll(List.of("-ip=" + LOOPBACK, "-ip.bind=" + LOOPBACK, "-s3.port=" + port));
        for (String part : List.of("master", "volume", "filer")) {
            args.addAll(List.of("-" + part + ".port=" + Ports.pick(), grpcPortOption(part)));
        }
        args.addAll(List.of(grpcPortOption("s3"), "-s3.port.iceberg=0", "-s3.iam=false"));
        args.add("-filer.localSocket=" + folder.resolve("filer.sock"));
        args.add("-s3.localSocket=" + folder.resolve("s3.sock"));
        args.add("-s3.config=" + Folders.write(folder.resolve("identities.json"), identities()));
        // With no peers, the master waits for no election.
        args.addAll(List.of("-master.telemetry=false", "-master.peers=none"));
        args.addAll(List.of("-master.volumeSizeLimitMB=64", "-volume.max=64", "-volume.minFreeSpace=0"));
        Map<String, String> environment = Map.of("WEED_MASTER_VOLUME_GROWTH_COPY_1", "1");
        ProcessBuilder command = new Installation(installation, environment).command("weed", args);
        // It would make an admin of any credentials that it found.
        command.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        return command.directory(folder.toFile());
    }

    private String grpcPortOption(String part) {
        int grpcPort = Ports.pick();
        // No option moves this socket, and a killed server leaves it behind.
        sockets.add(Path.of("/tmp/seaweedfs-%s-grpc-%d.sock".formatted(part, grpcPort)));
        return "-%s.port.grpc=%d".formatted(part, grpcPort);
    }

    private String identities() {
        return "{\"identities\": [%s, %s, %s]}"
                .formatted(
                        identity(ADMIN, "Admin", "Read", "List", "Write"),
                        identity(WRITER, "Read", "List", "Write"),
                        identity(READER, "Read", "List"));
    }

    private String identity(String name, String... actions) {
        return """
                {"name": "%s", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["%s"]}
                """.formatted(name, name, secretOf(name), String.join("\", \"", actions));
    }

    private void remove(Daemon daemon) {
        daemon.close();
        sockets.forEach(Folders::delete);
        Folders.delete(folder);
    }
}
