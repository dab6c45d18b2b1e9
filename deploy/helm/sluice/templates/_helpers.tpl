{{- define "sluice.labels" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Without a slash at the end, and so empty at the root. */}}
{{- define "sluice.basePath" -}}
{{- $path := .Values.config.basePath | default (urlParse (.Values.config.publicUrl | default "")).path -}}
{{- printf "/%s" (trimAll "/" $path) | trimSuffix "/" -}}
{{- end }}
