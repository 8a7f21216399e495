package io.penstock.tests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.FlinkCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nothing in the jar may clash with what a cluster has in its lib. */
class ReleaseJarTest {
    private static final String SERVICES = "META-INF/services/";
    private static final String OURS =
            "io/penstock/(api|model|dialects|backup|sources|functions|sinks|job|connector|cli|shaded)/.*";
    private static final String ZSTD = "com/github/luben/zstd/.*|\\w+/\\w+/libzstd-jni-[^/]*";

    private static JarFile jar;
    private static List<String> files;

    @BeforeAll
    static void open() throws IOException {
        jar = new JarFile(FlinkCluster.jar().toFile());
        files = jar.stream()
                .filter(entry -> !entry.isDirectory())
                .map(JarEntry::getName)
                .toList();
    }

    @AfterAll
    static void close() throws IOException {
        jar.close();
    }

    @Test
    void onlyOurPackagesAndZstdsAreNotRelocated() {
        assertThat(files)
                .filteredOn(name -> !name.matches(OURS) && !name.matches(ZSTD))
                .allMatch(name -> name.matches("(META-INF|flink-conf)/.*|LICENSE") && !name.endsWith(".class"));
    }

    @Test
    void whatIsProvidedIsLeftOut() {
        assertThat(files).noneMatch(name -> name.matches(".*(org/apache/(flink|logging)|org/slf4j|io/zonky)/.*"));
    }

    @Test
    void everyServiceIsRelocatedAndNamesAClassInTheJar() throws IOException {
        List<String> services =
                files.stream().filter(name -> name.startsWith(SERVICES)).toList();

        assertThat(services)
                .filteredOn(name -> !name.startsWith(SERVICES + "io.penstock."))
                .as("the services that Flink looks for")
                .containsExactlyInAnyOrder(
                        SERVICES + "org.apache.flink.table.factories.Factory",
                        SERVICES + "org.apache.flink.metrics.reporter.MetricReporterFactory");
        for (String service : services) {
            assertThat(providers(service))
                    .allMatch(provider -> jar.getEntry(provider.replace('.', '/') + ".class") != null);
        }
        assertThat(providers(SERVICES + "io.penstock.shaded.io.grpc.NameResolverProvider"))
                .as("the providers of two jars")
                .anyMatch(provider -> provider.contains(".internal."))
                .anyMatch(provider -> provider.contains(".netty."));
    }

    @Test
    void theSqlJarIsTheSameJar() throws IOException {
        assertThat(Files.mismatch(FlinkCluster.sqlJar(), FlinkCluster.jar())).isEqualTo(-1);
    }

    private static List<String> providers(String service) throws IOException {
        return new String(jar.getInputStream(jar.getEntry(service)).readAllBytes(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
                .toList();
    }
}
