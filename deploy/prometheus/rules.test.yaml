rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="sluice"}', values: 1 1 1 1 1 0 0 0 0 }
      - { series: 'sluice_consumer_verdict{cluster="eu",group="billing",verdict="stuck"}', values: 1 1 1 }
      - { series: 'sluice_consumer_verdict{cluster="eu",group="mail",verdict="draining"}', values: 1 1 1 }
    alert_rule_test:
      - alertname: SluiceConsumerStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, cluster: eu, group: billing, verdict: stuck }
            exp_annotations: { summary: billing on eu is stuck. }
      - { alertname: SluiceDown, eval_time: 4m, exp_alerts: [] }
      - alertname: SluiceDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: sluice }
            exp_annotations: { summary: 'Sluice does not answer, so nothing watches the queues.' }
