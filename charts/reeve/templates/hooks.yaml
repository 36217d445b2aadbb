{{- /* This prints what `reeve manifests --hooks` adds. */}}
{{- $hooks := .Values.hooks }}
{{- if and $hooks.enabled (not .Values.operator.enabled) }}
  {{- fail "hooks.enabled: the receiver belongs in the operator's release; here, set hooks for each namespace" }}
{{- end }}
{{- if $hooks.enabled }}
  {{- range $object := .Files.Get "files/hooks.yaml" | fromYamlArray }}
    {{- if and (eq .kind "Service") $hooks.url }}
      {{- $_ := set $object.metadata "annotations" (dict "reeve.dev/url" $hooks.url) }}
    {{- else if eq .kind "Deployment" }}
      {{- include "reeve.configure" (list $object $.Values $hooks) }}
      {{- $container := first $object.spec.template.spec.containers }}
      {{- with $hooks.url }}
        {{- $_ := set $container "args" (append $container.args (printf "--url=%s" .)) }}
      {{- end }}
    {{- end }}
    {{- include "reeve.print" $object }}
  {{- end }}
{{- end }}
