# Set by Sutler.

variable "name" {
  description = "What the team calls this access."
  type        = string

  validation {
    condition     = length("sutler.${var.team}.${var.environment}.${var.name}") <= 128
    error_message = "The full name, with the team and the environment in front, can have 128 characters at most. Choose a shorter name."
  }
}

variable "team" {
  description = "The team that gets the access."
  type        = string
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

# Asked on the form.

variable "bucket" {
  description = "The full name of the bucket to read."
  type        = string
  nullable    = false

  # In an IAM policy, * and ? would match other buckets.
  validation {
    condition     = can(regex("^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$", var.bucket))
    error_message = "This is not the name of a bucket."
  }
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "region" {
  description = "The region of the environment's buckets."
  type        = string
  default     = "us-east-1"
}

variable "team_principals" {
  description = "For each team, the ARNs of its IAM roles and users, as for buckets. A team's block in sutler.hcl can give its entry."
  type        = map(list(string))
  default     = {}

  validation {
    condition     = length(try(var.team_principals[var.team], [])) > 0
    error_message = "Your team has no storage identity in this environment yet. Ask the platform team to set team_principals in your team's block in sutler.hcl."
  }

  validation {
    condition     = alltrue([for arn in try(var.team_principals[var.team], []) : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:(role|user)/[^*]+$", arn))])
    error_message = "Access can be given only to IAM roles and users on AWS. Ask the platform team to check your team's team_principals."
  }
}
