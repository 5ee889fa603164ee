locals {
  # An IPv6 address needs brackets before a port.
  address = "${length(split(":", local.created.host)) > 1 ? "[${local.created.host}]" : local.created.host}:${local.created.port}"

  after_scheme = "${local.created.username}:${local.created.password}@${local.address}/${local.created.database}?sslmode=${local.created.sslmode}"
}

output "database" {
  description = "The database's full name."
  value       = local.created.database
}

output "username" {
  description = "The role that owns the database."
  value       = local.created.username
}

output "host" {
  description = "The PostgreSQL server."
  value       = local.created.host
}

output "port" {
  description = "That server's port."
  value       = local.created.port
}

output "address" {
  description = "The host and the port together."
  value       = local.address
}

output "sslmode" {
  description = "How to protect the connection."
  value       = local.created.sslmode
}

output "password" {
  description = "The role's password."
  value       = local.created.password
  sensitive   = true
}

output "url" {
  description = "The URL to connect with. It contains the password."
  value       = "postgresql://${local.after_scheme}"
  sensitive   = true
}

output "sqlalchemy_url" {
  description = "The URL for SQLAlchemy, MLflow and Optuna, with the driver psycopg2. It contains the password."
  value       = "postgresql+psycopg2://${local.after_scheme}"
  sensitive   = true
}
