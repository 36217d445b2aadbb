# Health checks for Argo CD: kubectl -n argocd patch configmap argocd-cm --patch-file argocd-cm.yaml
data:
  resource.customizations.health.reeve.dev_Workflow: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Reeve has not seen this yet"}
    end
    local holds = {}
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
    end
    local health = "Progressing"
    if holds.Stalled then
      health = "Degraded"
    elseif holds.Ready then
      health = "Healthy"
    elseif status.phase == "Waiting" or status.phase == "Suspended" then
      health = "Suspended"
    end
    return {status = health, message = status.message or status.progress or status.phase or ""}
  resource.customizations.health.reeve.dev_Task: *check
  resource.customizations.health.reeve.dev_Worker: *check
  resource.customizations.health.reeve.dev_WorkflowTemplate: *check
  resource.customizations.health.reeve.dev_Trigger: *check
