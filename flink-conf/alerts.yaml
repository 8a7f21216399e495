# These Prometheus rules suit a cluster and `run --listen` alike. A gauge is -1 where its subtask does not know the value.
groups:
  - name: penstock
    rules:
      # Only `run --listen` has this metric.
      - alert: PenstockUnhealthy
        expr: penstock_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} is not doing its work. Its /health says why."

      - alert: PenstockLagging
        expr: max by (job_name) (flink_taskmanager_job_task_operator_penstock_lagMillis) > 5 * 60 * 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is more than five minutes behind its source."

      # A job that has failed, or keeps restarting, reports no lag at all, while its slot goes on filling the source's disk.
      - alert: PenstockNotReading
        expr: |
          max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_penstock_lagMillis[1d])) >= 0
          unless max by (job_name) (flink_taskmanager_job_task_operator_penstock_lagMillis) >= 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} has stopped reading its source's log."

      # On MySQL this is the size of the whole binlog, so set it to suit the server.
      - alert: PenstockRetainsMuchLog
        expr: max by (job_name) (flink_taskmanager_job_task_operator_penstock_retainedLogBytes) > 20 * 2^30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The source keeps over 20 GB of log for {{ $labels.job_name }}."

      - alert: PenstockNearlyLosesItsLog
        expr: (max by (job_name) (flink_taskmanager_job_task_operator_penstock_logHeadroomBytes) >= 0) < 2^30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Within 1 GB of log, the source will give up the slot of {{ $labels.job_name }}."

      - alert: PenstockBackupStale
        expr: max by (job_name) (flink_taskmanager_job_task_operator_penstock_backupOpenMillis) > 30 * 60 * 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has had changes for half an hour that cannot be restored yet."
