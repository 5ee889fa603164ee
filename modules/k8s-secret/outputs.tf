output "secret_name" {
  description = "The Secret's name."
  value       = local.created.secret_name
}

output "namespace" {
  description = "The namespace that holds the Secret."
  value       = var.namespace
}

output "key" {
  description = "The key under which the Secret holds the value."
  value       = var.key
}

output "cluster_url" {
  description = "The cluster's API server."
  value       = local.created.cluster_url
}
