# Set by Sutler.

variable "name" {
  description = "What the team calls this bucket."
  type        = string

  validation {
    condition     = length("${var.prefix}${coalesce(var.original_team, var.team)}-${var.environment}-${var.name}") <= 63
    error_message = "The full name, with the team and the environment in front, can have 63 characters at most. Choose a shorter name."
  }
}

variable "team" {
  description = "The team that owns it."
  type        = string
}

variable "original_team" {
  description = "The team that the bucket was created for, if it has been transferred since. The bucket's name keeps this team."
  type        = string
  default     = null
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

# Asked on the form.

variable "description" {
  description = "What the bucket holds."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = length(var.description) <= 256
    error_message = "Keep the description to 256 characters."
  }
}

variable "lifecycle_days" {
  description = "Days after which an object is deleted. Null keeps objects for good."
  type        = number
  default     = null

  validation {
    condition     = var.lifecycle_days == null ? true : var.lifecycle_days >= 1 && var.lifecycle_days <= 3650 && floor(var.lifecycle_days) == var.lifecycle_days
    error_message = "Use a whole number of days from 1 to 3650, or leave it blank to keep objects permanently."
  }
}

variable "versioning" {
  description = "Whether overwritten and deleted objects can be restored."
  type        = bool
  default     = false
  nullable    = false
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "endpoint" {
  description = "URL of an S3 server such as MinIO. Null means AWS."
  type        = string
  default     = null
}

variable "region" {
  description = "The bucket's region."
  type        = string
  default     = "us-east-1"
}

variable "prefix" {
  description = "Put before every bucket name. On AWS, all customers share one space of names."
  type        = string
  default     = ""

  validation {
    condition     = can(regex("^([a-z0-9][a-z0-9-]*)?$", var.prefix))
    error_message = "The platform team's bucket prefix may hold only lower-case letters, digits and hyphens."
  }
}

variable "team_principals" {
  description = "For each team, the ARNs that may read and write its buckets. A team's block in sutler.hcl can give its entry."
  type        = map(list(string))
  default     = {}

  validation {
    condition     = length(try(var.team_principals[var.team], [])) > 0
    error_message = "Your team has no storage identity in this environment yet. Ask the platform team to set team_principals in your team's block in sutler.hcl."
  }

  validation {
    condition     = alltrue([for arn in flatten(values(var.team_principals)) : !strcontains(arn, "*")])
    error_message = "A wildcard in team_principals would make buckets public. The platform team must name each principal."
  }
}

variable "noncurrent_days" {
  description = "Days that a versioned bucket keeps an overwritten or deleted object."
  type        = number
  default     = 30
}

variable "allow_sse_c" {
  description = "On AWS, whether teams may upload objects that are encrypted with keys of their own (SSE-C)."
  type        = bool
  default     = false
  nullable    = false
}

variable "tags" {
  description = "Tags for every bucket, besides team, environment and description."
  type        = map(string)
  default     = {}
}
