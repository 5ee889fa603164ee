# Set by Sutler.

variable "name" {
  description = "The Secret's name in its namespace."
  type        = string
}

variable "team" {
  description = "The team that owns it."
  type        = string
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

# Asked on the form.

variable "namespace" {
  description = "The namespace that gets the Secret. It has to be the team's own."
  type        = string
  nullable    = false
}

variable "key" {
  description = "The key under which the Secret holds the value."
  type        = string
  default     = "TOKEN"
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z_][A-Za-z0-9_]{0,252}$", var.key))
    error_message = "Use a name that an environment variable can have, such as HF_TOKEN: letters, digits and underscores, with no digit first."
  }
}

variable "value" {
  description = "The secret itself."
  type        = string
  sensitive   = true
  nullable    = false
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "cluster_url" {
  description = "The API server's URL as the team reaches it. It is only published; credentials decide where the provider connects."
  type        = string
  default     = ""
}
