# To add to a cluster's conf/config.yaml. The job brings the options in config.yaml itself.

# On storage that every JobManager and TaskManager can reach.
execution.checkpointing.dir: file:///var/lib/flink/checkpoints
execution.checkpointing.savepoint-dir: file:///var/lib/flink/savepoints
execution.checkpointing.num-retained: 2

# The reporter is in the plugins folder of a stock Flink. It takes no password, and listens on every interface.
metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
metrics.reporter.prometheus.port: 9249-9259
