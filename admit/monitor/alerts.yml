# gavel's built-in alerts, for Prometheus. List this file under rule_files, and
# scrape at least every 30 s.
groups:
  - name: gavel
    rules:
      - alert: CriticalShareMissed
        expr: >
          sum by (instance) (increase(gavel_requests_total{event="missed"}[1m])) * 1000
          > sum by (instance) (increase(gavel_requests_total{event="admitted", class=~"critical|sign-in"}[1m]))
        annotations:
          summary: There was no room for over 0.1% of graded requests and sign-ins.

      - alert: OverloadLasting
        expr: max by (instance) (gavel_admission_open_ratio) < 1
        for: 1m
        annotations:
          summary: The server has been overloaded for over a minute.

      - alert: RefusalsCostly
        expr: >
          sum by (instance) (increase(gavel_refusing_seconds_total[1m])) >= 1
          unless sum by (instance) (increase(gavel_refusing_seconds_total[1m]))
          < sum by (instance) (increase(gavel_request_duration_seconds_sum{class!="batch"}[1m])) / 2
        annotations:
          summary: Refusing costs nearly as much as serving. Block the flood ahead of the server.

      - alert: RecoveryFailing
        expr: sum by (instance) (increase(gavel_recovery_step_backs_total[5m])) >= 3
        annotations:
          summary: Recovery keeps stepping back.

      - alert: DiskLow
        expr: max by (instance) (gavel_pressure{signal="disk"}) > 1
        annotations:
          summary: The data folder's disk is nearly full, so submissions and uploads are being refused.

      - alert: MachineFault
        expr: max by (instance) (gavel_faults) > 0
        annotations:
          summary: Judging or saving keeps failing and is being retried. The server's log has the cause.

      - alert: RedisDown
        expr: min by (instance) (gavel_redis_share_ratio) < 1
        labels:
          priority: P1
        annotations:
          summary: Redis is down or slow, so each node keeps quotas by itself. The operator's page has the cause.

      - alert: DeadlySubmission
        expr: max by (instance) (gavel_deadly_submissions) > 0
        annotations:
          summary: Nodes kept dying on a submission, which now has JE. The operator's page names it.

      - alert: NodeLost
        expr: max by (instance) (gavel_nodes{state="lost"}) > 0
        annotations:
          summary: A joined node has fallen silent, and others have its work.
