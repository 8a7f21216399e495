# An example for the Flink Kubernetes operator, and a drill every six hours. It has not been run.
# The image is flink:2.2-java17 with the release archive unpacked in /opt/penstock.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: eu-orders
spec:
  image: registry.example/penstock:0.1.0
  flinkVersion: v2_2
  serviceAccount: flink
  flinkConfiguration:
    execution.checkpointing.dir: file:///state/checkpoints
    execution.checkpointing.savepoint-dir: file:///state/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: file:///state/ha
    metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    # Penstock needs every operator at one parallelism.
    job.autoscaler.enabled: "false"
  jobManager:
    resource: {cpu: 0.5, memory: 1536m}
  taskManager:
    resource: {cpu: 2, memory: 3g}
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          envFrom:
            - secretRef: {name: eu-orders}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: pipeline, mountPath: /etc/penstock}
      volumes:
        # It must be ReadWriteMany.
        - {name: state, persistentVolumeClaim: {claimName: eu-orders-state}}
        - {name: pipeline, configMap: {name: eu-orders}}
  job:
    jarURI: local:///opt/penstock/penstock.jar
    args: [run, /etc/penstock/pipeline.yaml]
    parallelism: 1
    upgradeMode: savepoint
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: eu-orders-drill
spec:
  schedule: "17 */6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: drill
              image: registry.example/penstock:0.1.0
              command: [/opt/penstock/bin/penstock, drill, /etc/penstock/pipeline.yaml]
              args: [--cluster, "http://eu-orders-rest:8081", --target, "postgres://drill@scratch/shop_eu"]
              envFrom:
                - secretRef: {name: eu-orders}
              volumeMounts:
                - {name: pipeline, mountPath: /etc/penstock}
          volumes:
            - {name: pipeline, configMap: {name: eu-orders}}
