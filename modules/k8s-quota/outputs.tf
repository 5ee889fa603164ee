output "namespace" {
  description = "The namespace that the quota covers."
  value       = local.created.namespace
}

output "cluster_url" {
  description = "The cluster's API server."
  value       = local.created.cluster_url
}

output "cpu" {
  description = "CPU cores that pods may request in total."
  value       = var.cpu
}

output "memory" {
  description = "Memory that pods may request in total."
  value       = var.memory
}

output "gpus" {
  description = "GPUs that pods may hold at once."
  value       = var.gpus
}
