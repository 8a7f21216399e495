# What embedded Flink starts with, beside config.yaml. A pipeline file overrides it under `flink:`.
parallelism.default: 1
taskmanager.memory.managed.size: 256 mb
# One job asks for all its slots at once, so there are no more requests to wait for.
slot.request.max-interval: 1 ms
slotmanager.requirement-check.delay: 0 ms
# For `status`. Metrics are gathered only when somebody asks.
metrics.fetcher.update-interval: 200 ms

# The one port that stays open is the REST API's. It asks for the password that is in the state directory.
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.bind-port: 0
