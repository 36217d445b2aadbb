{{- /* This prints what `reeve enable` prints, for each namespace. */}}
{{- range $name, $settings := .Values.namespaces }}
  {{- if and $settings.shard $.Values.operator.enabled (not (has $settings.shard $.Values.operator.shards)) }}
    {{- fail (printf "namespaces.%s.shard: no operator would serve it; add %q to operator.shards" $name $settings.shard) }}
  {{- end }}

  {{- $objects := $.Files.Get "files/namespace.yaml" | fromYamlArray }}
  {{- $parts := list }}
  {{- $wanted := dict "files" (or $settings.files $settings.keepLogs) "keepLogs" $settings.keepLogs }}
  {{- $_ := set $wanted "hooks" (or $settings.hooks $settings.triggerSecrets $settings.triggerTemplates) }}
  {{- $_ := set $wanted "web-read" $settings.web }}
  {{- $_ := set $wanted "web-review" (has $settings.web (list "review" "operate")) }}
  {{- $_ := set $wanted "web-operate" (has $settings.web (list "operate")) }}
  {{- range $key, $part := $.Files.Get "files/parts.yaml" | fromYaml }}
    {{- if get $wanted $key }}
      {{- $parts = append $parts $part }}
      {{- $objects = concat $objects ($.Files.Get $part.file | fromYamlArray) }}
    {{- end }}
  {{- end }}
  {{- if and $wanted.files $.Values.operator.enabled (not $.Values.files.enabled) }}
    {{- fail (printf "namespaces.%s: no file service would serve it; set files.enabled" $name) }}
  {{- end }}

  {{- if and $wanted.hooks $.Values.operator.enabled (not $.Values.hooks.enabled) }}
    {{- fail (printf "namespaces.%s: no receiver would serve it; set hooks.enabled" $name) }}
  {{- end }}
  {{- if and $settings.web $.Values.operator.enabled (not $.Values.web.enabled) }}
    {{- fail (printf "namespaces.%s: no web server would serve it; set web.enabled" $name) }}
  {{- end }}
  {{- range $object := $objects }}
    {{- $title := printf "%s/%s" .kind .metadata.name }}
    {{- include "reeve.move" (list $object $name) }}

    {{- if eq .kind "Namespace" }}
      {{- if not (dig "manageNamespace" true $settings) }}{{ continue }}{{ end }}
      {{- include "reeve.keep" $object }}
      {{- with $settings.shard }}
        {{- $_ := set $object.metadata.labels "reeve.dev/shard" . }}
      {{- end }}
      {{- range $parts }}
        {{- $_ := set $object.metadata.labels .label "true" }}
      {{- end }}

    {{- else if eq $title "Role/reeve-grants" }}
      {{- range $kind := $.Files.Get "files/grantable.yaml" | fromYamlArray }}
        {{- /* A rule with no names would grant them all, so an empty list adds no rule. */}}
        {{- with dig "grants" $kind.key list $settings }}
          {{- $_ := set $object "rules" (append $object.rules (set $kind.rule "resourceNames" (uniq .))) }}
        {{- end }}
      {{- end }}
      {{- $services := list }}
      {{- $rule := dict }}
      {{- range $parts }}
        {{- range .rules }}{{ $services = concat $services .resourceNames }}{{ $rule = . }}{{ end }}
      {{- end }}
      {{- with $services }}
        {{- $_ := set $object "rules" (append $object.rules (set $rule "resourceNames" .)) }}
      {{- end }}
    {{- else if eq $title "Role/reeve-triggers" }}
      {{- range $kind := $.Files.Get "files/trigger-grants.yaml" | fromYamlArray }}
        {{- with get $settings $kind.key }}
          {{- $_ := set $object "rules" (append $object.rules (set $kind.rule "resourceNames" (uniq .))) }}
        {{- end }}
      {{- end }}

    {{- else if eq $title "NetworkPolicy/reeve-deny-all" }}
      {{- /* Workers that still run after an uninstall must not gain the network. */}}
      {{- include "reeve.keep" $object }}

    {{- else if eq $title "NetworkPolicy/reeve-api-server" }}
      {{- with include "reeve.apiServerEgress" $ | fromYamlArray }}
        {{- $_ := set $object.spec "egress" . }}
      {{- end }}

    {{- else if eq .kind "CiliumNetworkPolicy" }}
      {{- if not $.Values.cilium }}{{ continue }}{{ end }}
      {{- $ports := list }}
      {{- range include "reeve.apiServerEgress" $ | fromYamlArray }}
        {{- $ports = append $ports (dict "port" ((first .ports).port | int | toString) "protocol" "TCP") }}
      {{- end }}
      {{- with uniq $ports }}
        {{- $_ := set (first (first $object.spec.egress).toPorts) "ports" . }}
      {{- end }}
    {{- end }}

    {{- include "reeve.print" $object }}
  {{- end }}
{{- end }}
