# Alert rules for numatop serve. The thresholds are starting points, not measurements.
groups:
  - name: numatop-workloads
    rules:
      - alert: NumatopRemoteMemory
        expr: |
          avg_over_time(numatop_group_remote_ratio[5m]) > 0.5
            and ignoring (method) rate(numatop_group_cpu_seconds_total[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} is {{ $value | humanizePercentage }}
            remote ({{ $labels.method }}). Run numatop report -n 1 --view advice there.
      - alert: NumatopFinding
        expr: max_over_time(numatop_finding_affected_cpus[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.rule }} slows {{ $labels.process }} on {{ $labels.instance }}.
            Run numatop report -n 1 --view advice there.
      - alert: NumatopLopsidedSockets
        expr: max_over_time(numatop_findings{rule="lopsided_sockets"}[5m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: One socket of {{ $labels.instance }} carries most of its memory traffic.
  - name: numatop-health
    rules:
      # Whether the server is down or its text file is gone. It ends after six hours.
      - alert: NumatopGone
        expr: max_over_time(numatop_build_info[6h]) unless ignoring (version) numatop_build_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer exports numatop's metrics."
      - alert: NumatopStale
        expr: time() - numatop_last_update_timestamp_seconds > 60 + 2 * numatop_interval_seconds
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The figures of {{ $labels.instance }} are old. Is numatop serve still running?
      - alert: NumatopWithoutPerfEvents
        expr: numatop_method_info{source="live", access!="system"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: numatop on {{ $labels.instance }} may not count. numatop_note_info says why.
      - alert: NumatopCountsMissing
        expr: |
          sum without (node) (rate(numatop_node_uncounted_cpu_seconds_total[5m]))
            / sum without (node) (rate(numatop_node_cpu_seconds_total[5m])) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            Access counts on {{ $labels.instance }} miss {{ $value | humanizePercentage }} of the
            CPU time. Something else may hold the hardware counters.
      - alert: NumatopSamplesLost
        expr: rate(numatop_samples_lost_total[5m]) > 0.01 * rate(numatop_samples_total[5m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: numatop on {{ $labels.instance }} loses over 1% of its records.
      - alert: NumatopExpensive
        expr: rate(numatop_self_cpu_seconds_total[5m]) > 0.1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: numatop on {{ $labels.instance }} uses over a tenth of a CPU. Try -s low.
