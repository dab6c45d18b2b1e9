{{- if .Values.ingress.enabled }}
{{- $host := (urlParse (required "An ingress needs config.publicUrl." .Values.config.publicUrl)).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ $host | quote }}], secretName: {{ . | quote }} }
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: {{ include "sluice.basePath" . | default "/" | quote }}
            pathType: Prefix
            backend:
              service: { name: {{ .Release.Name }}, port: { name: console } }
{{- end }}
