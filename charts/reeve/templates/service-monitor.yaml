{{- if and .Values.operator.enabled .Values.operator.serviceMonitor.enabled }}
  {{- /* The port with the metrics, by Deployment. */}}
  {{- $ports := dict "reeve" "http" }}
  {{- if .Values.files.enabled }}{{ $_ := set $ports "reeve-files" "health" }}{{ end }}
  {{- if .Values.hooks.enabled }}{{ $_ := set $ports "reeve-hooks" "health" }}{{ end }}
  {{- if .Values.web.enabled }}{{ $_ := set $ports "reeve-web" "health" }}{{ end }}
  {{- range $name, $port := $ports }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  namespace: reeve-system
  labels: {app.kubernetes.io/name: {{ $name }}, app.kubernetes.io/component: metrics}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: {{ $name }} }
  ports:
  - {name: http, port: 8080, targetPort: {{ $port }} }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: reeve-system
  labels: {{ $.Values.operator.serviceMonitor.labels | default dict | toJson }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: {{ $name }}, app.kubernetes.io/component: metrics}
  endpoints:
  - port: http
    interval: {{ $.Values.operator.serviceMonitor.interval | quote }}
    # A metric's `namespace` is that of the work, and Prometheus would replace it with the operator's.
    honorLabels: true
  {{- end }}
{{- end }}
