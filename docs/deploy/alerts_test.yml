# promtool test rules alerts_test.yml
#
# Each test asks for all firing alerts, so it also shows that the others stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a failed or interrupted request in prod fires once for all replicas, until it is mended
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x30}
      - {series: 'sutler_open_requests{instance="a", environment="prod", phase="interrupted"}', values: 0x4 1x9 0x15}
      - {series: 'sutler_open_requests{instance="b", environment="prod", phase="interrupted"}', values: 0x4 1x9 0x15}
      - {series: 'sutler_open_requests{instance="a", environment="prod", phase="failed"}', values: 0x24 1x5}
      - {series: 'sutler_open_requests{instance="a", environment="prod", phase="held"}', values: 1x30}
      - {series: 'sutler_open_requests{instance="a", environment="dev", phase="failed"}', values: 1x30}
    promql_expr_test:
      - {eval_time: 4m, expr: &firing 'count by (alertname, environment, instance) (ALERTS{alertstate="firing"})'}
      - {eval_time: 5m, expr: *firing, exp_samples: &failed [{labels: '{alertname="SutlerProdApplyFailed", environment="prod"}', value: 1}]}
      - {eval_time: 15m, expr: *firing}
      - {eval_time: 25m, expr: *firing, exp_samples: *failed}

  - name: a failure that was retried at once fires too, and a restart does not
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x45}
      - {series: 'sutler_request_outcomes_total{environment="prod", outcome="failed"}', values: 0x4 1x29 0x10}
      - {series: 'sutler_request_outcomes_total{environment="prod", outcome="done"}', values: 0+1x45}
      - {series: 'sutler_request_outcomes_total{environment="dev", outcome="failed"}', values: 0+1x45}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - {eval_time: 5m, expr: *firing, exp_samples: *failed}
      - {eval_time: 25m, expr: *firing}
      - {eval_time: 40m, expr: *firing}

  - name: only a wait for Sutler counts as stuck, and replicas do not add up
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x70}
      - {series: 'sutler_longest_wait_seconds{instance="a", environment="dev", turn="sutler"}', values: 0+60x70}
      - {series: 'sutler_longest_wait_seconds{instance="b", environment="dev", turn="sutler"}', values: 0+60x70}
      - {series: 'sutler_longest_wait_seconds{instance="a", environment="prod", turn="reviewers"}', values: 86400+60x70}
    promql_expr_test:
      - {eval_time: 65m, expr: *firing}
      - {eval_time: 66m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerRequestStuck", environment="dev"}', value: 1}]}

  - name: drift fires once it has lasted an hour
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x60}
      - {series: 'sutler_drifted_resources{environment="prod"}', values: 2x60}
      - {series: 'sutler_drifted_resources{environment="dev"}', values: 1x30 0x29}
    promql_expr_test:
      - {eval_time: 59m, expr: *firing}
      - {eval_time: 60m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerDrift", environment="prod"}', value: 1}]}

  - name: a missing worker matters only where there is work
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x10}
      - {series: 'sutler_queue_depth{environment="prod", queue="applies"}', values: 1x10}
      - {series: 'sutler_workers{environment="prod"}', values: 0x10}
      - {series: 'sutler_queue_depth{environment="new", queue="plans"}', values: 1x10}
      - {series: 'sutler_queue_depth{environment="dev", queue="plans"}', values: 9x10}
      - {series: 'sutler_workers{environment="dev"}', values: 1x10}
      - {series: 'sutler_queue_depth{environment="idle", queue="plans"}', values: 0x10}
      - {series: 'sutler_workers{environment="idle"}', values: 0x10}
    promql_expr_test:
      - {eval_time: 9m, expr: *firing}
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SutlerNoWorker", environment="new"}', value: 1}
          - {labels: '{alertname="SutlerNoWorker", environment="prod"}', value: 1}

  - name: a short outage of the forge passes, and a long one fires
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x60}
      - {series: sutler_forge_errors_total, values: 0+4x5 20x23 20+4x30}
    promql_expr_test:
      - {eval_time: 16m, expr: *firing}
      - {eval_time: 50m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerForgeErrors"}', value: 1}]}

  - name: the database and the disk are judged for each replica
    interval: 1m
    input_series:
      - {series: sutler_build_info, values: 1x10}
      - {series: 'sutler_database_up{instance="a"}', values: 0x4 1x5}
      - {series: 'sutler_database_up{instance="b"}', values: 1x10}
      - {series: 'sutler_work_dir_free_bytes{instance="a"}', values: 2200000000x10}
      - {series: 'sutler_work_dir_free_bytes{instance="b"}', values: 2100000000x10}
    promql_expr_test:
      - {eval_time: 1m, expr: *firing}
      - {eval_time: 2m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerDatabaseDown", instance="a"}', value: 1}]}
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerDiskLow", instance="b"}', value: 1}]}

  # A test's clock starts at 0, so this is also a Sutler that has never been backed up.
  - name: an old backup fires until the next one
    interval: 5m
    input_series:
      - {series: sutler_build_info, values: 1x340}
      - {series: sutler_last_backup_timestamp_seconds, values: 0x335 100800x4}
    promql_expr_test:
      - {eval_time: 27h, expr: *firing}
      - {eval_time: 27h30m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerBackupOld"}', value: 1}]}
      - {eval_time: 28h, expr: *firing}

  - name: Sutler is down when its last replica is
    interval: 1m
    input_series:
      - {series: 'sutler_build_info{instance="a"}', values: 1 stale}
      - {series: 'sutler_build_info{instance="b"}', values: 1x9 stale}
    promql_expr_test:
      - {eval_time: 14m, expr: *firing}
      - {eval_time: 15m, expr: *firing, exp_samples: [{labels: '{alertname="SutlerDown"}', value: 1}]}
