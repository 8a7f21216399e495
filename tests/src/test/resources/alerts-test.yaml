# Each case has a series that turns bad after ten minutes, and looks at one rule before and after it should fire.
rule_files: [../../../../flink-conf/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: penstock_healthy{job_name="Penstock_shop"}
        values: 1x9 0x20
    alert_rule_test:
      - {eval_time: 13m, alertname: PenstockUnhealthy}
      - eval_time: 20m
        alertname: PenstockUnhealthy
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: critical}
            exp_annotations: {summary: "Penstock_shop is not doing its work. Its /health says why."}
  - interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_penstock_lagMillis{job_name="Penstock_shop"}
        values: 1000x9 400000x20
    alert_rule_test:
      - {eval_time: 13m, alertname: PenstockLagging}
      - eval_time: 20m
        alertname: PenstockLagging
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: warning}
            exp_annotations: {summary: "Penstock_shop is more than five minutes behind its source."}
  - interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_penstock_lagMillis{job_name="Penstock_shop"}
        values: 1000x9 stale
    alert_rule_test:
      - {eval_time: 13m, alertname: PenstockNotReading}
      - eval_time: 20m
        alertname: PenstockNotReading
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: critical}
            exp_annotations: {summary: "Penstock_shop has stopped reading its source's log."}
  - interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_penstock_retainedLogBytes{job_name="Penstock_shop"}
        values: 1000x9 30000000000x30
    alert_rule_test:
      - {eval_time: 20m, alertname: PenstockRetainsMuchLog}
      - eval_time: 30m
        alertname: PenstockRetainsMuchLog
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: warning}
            exp_annotations: {summary: "The source keeps over 20 GB of log for Penstock_shop."}
  - interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_penstock_logHeadroomBytes{job_name="Penstock_shop"}
        values: -1x4 5000000000x4 1000x20
    alert_rule_test:
      - {eval_time: 8m, alertname: PenstockNearlyLosesItsLog}
      - eval_time: 15m
        alertname: PenstockNearlyLosesItsLog
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: critical}
            exp_annotations: {summary: "Within 1 GB of log, the source will give up the slot of Penstock_shop."}
  - interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_penstock_backupOpenMillis{job_name="Penstock_shop"}
        values: 60000x9 2000000x20
    alert_rule_test:
      - {eval_time: 13m, alertname: PenstockBackupStale}
      - eval_time: 20m
        alertname: PenstockBackupStale
        exp_alerts:
          - exp_labels: {job_name: Penstock_shop, severity: warning}
            exp_annotations: {summary: "Penstock_shop has had changes for half an hour that cannot be restored yet."}
