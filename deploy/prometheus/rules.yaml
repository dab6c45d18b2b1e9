# For those who page from Prometheus. They expect the scrape job to be named sluice.
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: up{job="sluice"} == 0 or absent(up{job="sluice"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Sluice does not answer, so nothing watches the queues.'
      - alert: SluiceClusterUnreachable
        expr: sluice_cluster_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The cluster {{ $labels.cluster }} does not answer.'
      - alert: SluiceNodeDown
        expr: sluice_node_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'Node {{ $labels.node }} of {{ $labels.cluster }} is down.'
      - alert: SluicePartitionsUnwritable
        expr: sum by (cluster) (sluice_partitions{state=~"offline|belowMinimum"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} partitions of {{ $labels.cluster }} refuse writes.'
      - alert: SluicePartitionsUnderReplicated
        expr: sluice_partitions{state="underReplicated"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} partitions of {{ $labels.cluster }} have a replica out of sync.'
      - alert: SluiceConsumerStuck
        expr: sluice_consumer_verdict{verdict=~"stuck|blocked"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ or $labels.group $labels.channel $labels.queue }} on {{ $labels.cluster }} is {{ $labels.verdict }}.'
      - alert: SluiceConsumerFallingBehind
        expr: sluice_consumer_verdict{verdict="falling_behind"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ or $labels.group $labels.channel $labels.queue }} on {{ $labels.cluster }} is falling behind.'
      - alert: SluiceNoConsumers
        expr: sluice_consumer_verdict{verdict="no_consumers"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ or $labels.group $labels.channel $labels.queue }} on {{ $labels.cluster }} has a backlog and no client.'
      - alert: SluiceMessagesNearExpiry
        expr: sluice_consumer_oldest_age_seconds > 4 * sluice_consumer_expires_in_seconds
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Retention will soon delete messages that {{ or $labels.group $labels.channel $labels.queue }} on {{ $labels.cluster }} has not read.'
      - alert: SluiceDeadLettersGrowing
        expr: delta(sluice_channel_dead_letters[10m]) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: '{{ or $labels.group $labels.channel $labels.queue }} on {{ $labels.cluster }} is gaining dead letters.'
