apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  selector: {{- include "sluice.labels" . | nindent 4 }}
  ports:
    - { name: console, port: 4171, targetPort: console }
