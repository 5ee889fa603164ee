# Prometheus rules for one installation of Sutler. See docs/monitoring.md.
#
# Gauges that come from the database are the same on every replica, so the rules take their max.
# Counters are kept by each process, so the rules add them up.
groups:
  - name: sutler
    rules:
      # The gauge stays above 0 until someone acts. The counter catches a request that was retried between two scrapes.
      - alert: SutlerProdApplyFailed
        expr: |
          max by (environment) (sutler_open_requests{environment="prod", phase=~"failed|interrupted"}) > 0
          or
          sum by (environment) (increase(sutler_request_outcomes_total{environment="prod", outcome=~"failed|interrupted"}[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: An apply in {{ $labels.environment }} failed or was interrupted.
          description: Check what exists, then retry or revert on the request's page.

      - alert: SutlerRequestStuck
        expr: max by (environment) (sutler_longest_wait_seconds{turn="sutler"}) > 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A request in {{ $labels.environment }} has waited over an hour for Sutler.
          description: Its page says for what. Unless that is a long apply, read the worker's log.

      - alert: SutlerDrift
        expr: max by (environment) (sutler_drifted_resources) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Resources in {{ $labels.environment }} have drifted.
          description: Sync them, or ask for the change that was made by hand.

      # With `unless`, this also fires if the environment's last worker is gone and its series has disappeared.
      - alert: SutlerNoWorker
        expr: |
          max by (environment) (sutler_queue_depth) > 0
          unless
          max by (environment) (sutler_workers) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Work is queued for {{ $labels.environment }}, and no worker serves it.
          description: Start a worker, or add the environment to SUTLER_ENVIRONMENTS of one that runs.

      - alert: SutlerForgeErrors
        expr: sum(increase(sutler_forge_errors_total[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Calls to the forge keep failing.
          description: Requests wait until they work again. Run sutler doctor to check the forge and its token.

      - alert: SutlerDatabaseDown
        expr: sutler_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database."
          description: Its log has the database's error. Alerts about requests depend on the database too.

      - alert: SutlerDiskLow
        expr: sutler_work_dir_free_bytes < 2 * 1024 ^ 3
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has under 2 GiB free in its work directory."
          description: Make room before a plan or an apply runs out of it.

      # Remove this if you back up by other means. The gauge is 0 until the first backup, which counts as old.
      - alert: SutlerBackupOld
        expr: time() - max(sutler_last_backup_timestamp_seconds) > 26 * 3600
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: There has been no backup for over a day.
          description: Run sutler backup, and check the job that should have.

      # The rules above cannot fire while Sutler is down, so this one covers that case.
      - alert: SutlerDown
        expr: absent(sutler_build_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of Sutler reports metrics.
          description: Check that it runs, and that Prometheus has its address and its metrics token.
