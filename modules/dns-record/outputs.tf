output "fqdn" {
  description = "The full name."
  value       = local.fqdn
}

output "type" {
  description = "The record type."
  value       = var.type
}

output "records" {
  description = "What the name resolves to."
  value       = local.records
}

output "nameserver" {
  description = "A server that answers for the name."
  value       = local.created.nameserver
}

output "nameserver_port" {
  description = "That server's port."
  value       = local.created.nameserver_port
}
