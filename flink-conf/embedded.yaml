# What embedded Flink starts with, beside config.yaml. A pipeline file overrides it under `flink:`.
parallelism.default: 1
taskmanager.memory.managed.size: 256 mb
# For `status`. Metrics are gathered only when somebody asks.
metrics.fetcher.update-interval: 200 ms

# Flink's own ports take no password, so they stay on loopback.
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.bind-port: 0
