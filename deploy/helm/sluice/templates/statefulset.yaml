apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  # One process uses a data directory at a time.
  replicas: 1
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels: {{- include "sluice.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sluice.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | quote }}
    spec:
      # A Service named sluice would otherwise set SLUICE_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: sluice
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args: [--config, /etc/sluice/sluice.yaml]
          {{- with .Values.envSecret }}
          envFrom:
            - secretRef: { name: {{ . | quote }} }
          {{- end }}
          ports:
            - { name: console, containerPort: 4171 }
          readinessProbe:
            httpGet: &health
              path: {{ printf "%s/healthz" (include "sluice.basePath" .) | quote }}
              port: console
              scheme: {{ if .Values.config.consoleTlsCert }}HTTPS{{ else }}HTTP{{ end }}
          startupProbe: { httpGet: *health, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: *health, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/sluice/sluice.yaml, subPath: sluice.yaml }
            {{- if .Values.filesSecret }}
            - { name: files, mountPath: /etc/sluice/files }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: config, configMap: { name: {{ .Release.Name }} } }
        {{- with .Values.filesSecret }}
        - { name: files, secret: { secretName: {{ . | quote }} } }
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.storage.size | quote }} }
