{{- /* This prints what `reeve manifests --web-url …` adds. */}}
{{- $web := .Values.web }}
{{- if $web.enabled }}
  {{- if not .Values.operator.enabled }}
    {{- fail "web.enabled: the web server belongs in the operator's release; here, set web for each namespace" }}
  {{- end }}
  {{- if not (and $web.url $web.issuer $web.clientId) }}
    {{- fail "web.enabled: the web server needs all of web.url, web.issuer and web.clientId" }}
  {{- end }}
  {{- range $object := .Files.Get "files/web.yaml" | fromYamlArray }}
    {{- if eq .kind "Service" }}
      {{- $_ := set $object.metadata "annotations" (dict "reeve.dev/url" $web.url) }}
    {{- else if eq .kind "Deployment" }}
      {{- include "reeve.configure" (list $object $.Values $web) }}
      {{- $container := first $object.spec.template.spec.containers }}
      {{- range $key := list "url" "issuer" "clientId" "scopes" "groupsClaim" }}
        {{- with get $web $key }}
          {{- $_ := set $container "args" (append $container.args (printf "--%s=%s" (kebabcase $key) .)) }}
        {{- end }}
      {{- end }}
      {{- $_ := set (first $object.spec.template.spec.volumes).secret "secretName" $web.secret }}
    {{- end }}
    {{- include "reeve.print" $object }}
  {{- end }}
{{- end }}
