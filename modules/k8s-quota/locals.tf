locals {
  namespace = "${var.team}-${var.environment}-${var.name}"

  # Only the "requests." form of the GPU key is enforced; Kubernetes accepts others and ignores them.
  hard = {
    "requests.cpu"            = var.cpu
    "requests.memory"         = var.memory
    "requests.nvidia.com/gpu" = tostring(var.gpus)
  }
}
