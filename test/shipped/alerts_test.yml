# For promtool test rules. Each alert has a host that must raise it, and one that must not.
rule_files: [../../dist/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'numatop_group_remote_ratio{instance="a",name="db",method="counted"}', values: 0.75x30 }
      - { series: 'numatop_group_cpu_seconds_total{instance="a",name="db"}', values: 0+54x30 }
      - { series: 'numatop_group_remote_ratio{instance="a",name="cron",method="counted"}', values: 0.9x30 }
      - { series: 'numatop_group_cpu_seconds_total{instance="a",name="cron"}', values: 0+6x30 }
      - { series: 'numatop_group_remote_ratio{instance="b",name="db",method="counted"}', values: 0.25x30 }
      - { series: 'numatop_group_cpu_seconds_total{instance="b",name="db"}', values: 0+120x30 }
      - { series: 'numatop_finding_affected_cpus{instance="a",rule="node_full",process="db"}', values: 3x10 _ 3x18 }
      - { series: 'numatop_finding_affected_cpus{instance="b",rule="node_full",process="db"}', values: 0.2x30 }
      - { series: 'numatop_findings{instance="a",rule="lopsided_sockets"}', values: 1x30 }
      - { series: 'numatop_findings{instance="b",rule="node_full",process="db"}', values: 1x30 }
      - { series: 'numatop_build_info{instance="a",version="1"}', values: 1 1 stale }
      - { series: 'numatop_build_info{instance="b",version="1"}', values: 1 1 stale }
      - { series: 'numatop_build_info{instance="b",version="2"}', values: _ _ 1x28 }
      - { series: 'numatop_last_update_timestamp_seconds{instance="a"}', values: 0x30 }
      - { series: 'numatop_last_update_timestamp_seconds{instance="b"}', values: 0+60x30 }
      - { series: 'numatop_interval_seconds{instance="a"}', values: 5x30 }
      - { series: 'numatop_interval_seconds{instance="b"}', values: 5x30 }
      - { series: 'numatop_method_info{instance="a",source="live",access="proc"}', values: 1x30 }
      - { series: 'numatop_method_info{instance="b",source="live",access="system"}', values: 1x30 }
      - { series: 'numatop_method_info{instance="c",source="file",access="samples"}', values: 1x30 }
      - { series: 'numatop_node_uncounted_cpu_seconds_total{instance="a",node="0"}', values: 0+30x30 }
      - { series: 'numatop_node_uncounted_cpu_seconds_total{instance="b",node="0"}', values: 0+1x30 }
      - { series: 'numatop_node_cpu_seconds_total{instance="a",node="0"}', values: 0+60x30 }
      - { series: 'numatop_node_cpu_seconds_total{instance="a",node="1"}', values: 0+60x30 }
      - { series: 'numatop_node_cpu_seconds_total{instance="b",node="0"}', values: 0+60x30 }
      - { series: 'numatop_samples_lost_total{instance="a"}', values: 0+50x30 }
      - { series: 'numatop_samples_lost_total{instance="b"}', values: 0+5x30 }
      - { series: 'numatop_samples_total{instance="a"}', values: 0+1000x30 }
      - { series: 'numatop_samples_total{instance="b"}', values: 0+1000x30 }
      - { series: 'numatop_self_cpu_seconds_total{instance="a"}', values: 0+12x30 }
      - { series: 'numatop_self_cpu_seconds_total{instance="b"}', values: 0+1x30 }
    alert_rule_test:
      - { eval_time: 10m, alertname: NumatopRemoteMemory, exp_alerts: [] }
      - eval_time: 25m
        alertname: NumatopRemoteMemory
        exp_alerts:
          - exp_labels: { instance: a, name: db, method: counted, severity: warning }
            exp_annotations:
              summary: db on a is 75% remote (counted). Run numatop report -n 1 --view advice there.
      - eval_time: 25m
        alertname: NumatopFinding
        exp_alerts:
          - exp_labels: { instance: a, rule: node_full, process: db, severity: warning }
            exp_annotations:
              summary: node_full slows db on a. Run numatop report -n 1 --view advice there.
      - eval_time: 25m
        alertname: NumatopLopsidedSockets
        exp_alerts:
          - exp_labels: { instance: a, rule: lopsided_sockets, severity: warning }
            exp_annotations:
              summary: One socket of a carries most of its memory traffic.
      - eval_time: 25m
        alertname: NumatopGone
        exp_alerts:
          - exp_labels: { instance: a, version: "1", severity: warning }
            exp_annotations:
              summary: a no longer exports numatop's metrics.
      - eval_time: 25m
        alertname: NumatopStale
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations:
              summary: The figures of a are old. Is numatop serve still running?
      - eval_time: 25m
        alertname: NumatopWithoutPerfEvents
        exp_alerts:
          - exp_labels: { instance: a, source: live, access: proc, severity: warning }
            exp_annotations:
              summary: numatop on a may not count. numatop_note_info says why.
      - eval_time: 25m
        alertname: NumatopCountsMissing
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations:
              summary: >-
                Access counts on a miss 25% of the CPU time.
                Something else may hold the hardware counters.
      - eval_time: 25m
        alertname: NumatopSamplesLost
        exp_alerts:
          - exp_labels: { instance: a, severity: info }
            exp_annotations:
              summary: numatop on a loses over 1% of its records.
      - eval_time: 25m
        alertname: NumatopExpensive
        exp_alerts:
          - exp_labels: { instance: a, severity: info }
            exp_annotations:
              summary: numatop on a uses over a tenth of a CPU. Try -s low.
