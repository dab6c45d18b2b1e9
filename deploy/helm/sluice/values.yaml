image:
  # Where you pushed the image that the Dockerfile builds.
  repository: sluice
  # By default, the chart's appVersion.
  tag: ''
  pullSecrets: []

# Sluice's configuration file. Write its secrets as ${NAME}.
config:
  # The chart opens only the console's port.
  broker: false

# A Secret whose keys become those variables.
envSecret: ''
# A Secret whose keys become files under /etc/sluice/files, such as certificates.
filesSecret: ''

# Users, tokens, history and the audit trail.
storage:
  size: 5Gi
  className: ''

# Its host and path are those of config.publicUrl.
ingress:
  enabled: false
  className: ''
  annotations: {}
  tlsSecret: ''

resources:
  requests: { cpu: 100m, memory: 512Mi }
  limits: { memory: 2Gi }
