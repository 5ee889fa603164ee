# Set by Sutler.

variable "name" {
  description = "What the team calls this database."
  type        = string

  validation {
    condition     = length("${coalesce(var.original_team, var.team)}_${var.environment}_${var.name}") <= 63
    error_message = "The full name, with the team and the environment in front, can have 63 characters at most. Choose a shorter name."
  }
}

variable "team" {
  description = "The team that owns it."
  type        = string
}

variable "original_team" {
  description = "The team that the database was created for, if it has been transferred since. The database's name keeps this team."
  type        = string
  default     = null
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

variable "rotation" {
  description = "How often the team has asked for a new password."
  type        = number
  default     = 0
}

# Asked on the form.

variable "connections" {
  description = "How many connections the team may have open at once."
  type        = number
  default     = 20
  nullable    = false

  validation {
    condition     = var.connections >= 1 && var.connections <= var.max_connections && floor(var.connections) == var.connections
    error_message = "Ask for a whole number of connections from 1 to ${var.max_connections}."
  }
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "host" {
  description = "The PostgreSQL server's host name or address, for Sutler and for the teams."
  type        = string
}

variable "port" {
  description = "That server's port."
  type        = number
  default     = 5432
}

variable "sslmode" {
  description = "How connections are protected, for Sutler and for the teams: disable, require, verify-ca or verify-full."
  type        = string
  default     = "require"

  validation {
    condition     = contains(["disable", "require", "verify-ca", "verify-full"], var.sslmode)
    error_message = "The platform team's sslmode must be disable, require, verify-ca or verify-full."
  }
}

variable "admin_role" {
  description = "The role that Sutler signs in as. It needs CREATEDB and CREATEROLE, and does not have to be a superuser."
  type        = string
}

variable "max_connections" {
  description = "The most connections that one database may ask for."
  type        = number
  default     = 100
}
