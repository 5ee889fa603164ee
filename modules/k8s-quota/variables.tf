# Set by Sutler.

variable "name" {
  description = "What the team calls this namespace."
  type        = string

  validation {
    condition     = length("${coalesce(var.original_team, var.team)}-${var.environment}-${var.name}") <= 63
    error_message = "The full name, with the team and the environment in front, can have 63 characters at most. Choose a shorter name."
  }
}

variable "team" {
  description = "The team that owns it."
  type        = string
}

variable "original_team" {
  description = "The team that the namespace was created for, if it has been transferred since. The namespace's name keeps this team."
  type        = string
  default     = null
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

# Asked on the form.

variable "cpu" {
  description = "CPU cores that the namespace's pods may request in total."
  type        = string
  default     = "8"
  nullable    = false

  validation {
    condition     = can(regex("^([0-9]+(\\.[0-9]{1,3})?|[0-9]+m)$", var.cpu)) && can(regex("[1-9]", var.cpu))
    error_message = "Give a number of cores above zero, such as 8 or 0.5, or millicores, such as 500m. Write decimals with a point."
  }
}

variable "memory" {
  description = "Memory that the namespace's pods may request in total."
  type        = string
  default     = "32Gi"
  nullable    = false

  validation {
    condition     = can(regex("^[1-9][0-9]{0,6}(Mi|Gi|Ti)$", var.memory))
    error_message = "Give a whole number with one of the units Mi, Gi or Ti, such as 32Gi."
  }
}

variable "gpus" {
  description = "GPUs that the namespace's pods may hold at once."
  type        = number
  default     = 0
  nullable    = false

  validation {
    condition     = var.gpus >= 0 && var.gpus <= var.max_gpus && floor(var.gpus) == var.gpus
    error_message = "Ask for a whole number of GPUs from 0 to ${var.max_gpus}."
  }
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "team_groups" {
  description = "For each team, the Kubernetes groups that may work in its namespaces. A team's block in sutler.hcl can give its entry."
  type        = map(list(string))
  default     = {}

  validation {
    condition     = length(try(var.team_groups[var.team], [])) > 0
    error_message = "Your team has no Kubernetes group in this environment yet. Ask the platform team to set team_groups in your team's block in sutler.hcl."
  }
}

variable "cluster_role" {
  description = "The ClusterRole that the team gets in its namespace. It must not allow editing quotas."
  type        = string
  default     = "edit"
}

variable "cluster_url" {
  description = "The API server's URL as the team reaches it. It is only published; credentials decide where the provider connects."
  type        = string
  default     = ""
}

variable "max_gpus" {
  description = "The most GPUs that one namespace may ask for."
  type        = number
  default     = 64
}
