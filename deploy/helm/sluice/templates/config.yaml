apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
data:
  sluice.yaml: {{ toYaml .Values.config | quote }}
