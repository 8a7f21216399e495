# The options of every job, embedded or on a cluster. The cluster's own override them, and a pipeline file's under `flink:`
# override both.
pipeline.object-reuse: true
pipeline.generic-types: false
execution.buffer-timeout.interval: 5 ms

state.backend.type: rocksdb
state.backend.rocksdb.use-bloom-filter: true
# With millions of keys a whole file's filter outgrows its share of the cache, and would be read again for every key.
state.backend.rocksdb.memory.partitioned-index-filters: true
state.backend.rocksdb.options-factory: io.penstock.job.StateTuning

execution.checkpointing.interval: 5 s
execution.checkpointing.incremental: true
execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
# A barrier waits for a whole source transaction, however large.
execution.checkpointing.timeout: 6 h

# A job retries until it is stopped. The pause starts short again after a minute without failure.
restart-strategy.type: exponential-delay
restart-strategy.exponential-delay.initial-backoff: 250 ms
restart-strategy.exponential-delay.backoff-multiplier: 2
restart-strategy.exponential-delay.max-backoff: 15 s
restart-strategy.exponential-delay.reset-backoff-threshold: 1 min
