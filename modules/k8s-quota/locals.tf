locals {
  # A new name would replace the namespace, so the name stays when another team takes over. Labels and access follow var.team.
  team_in_name = coalesce(var.original_team, var.team)

  namespace = "${local.team_in_name}-${var.environment}-${var.name}"

  # Only the "requests." form of the GPU key is enforced; Kubernetes accepts others and ignores them.
  hard = {
    "requests.cpu"            = var.cpu
    "requests.memory"         = var.memory
    "requests.nvidia.com/gpu" = tostring(var.gpus)
  }
}
