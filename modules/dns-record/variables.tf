# Set by Sutler.

variable "name" {
  description = "The first label of the DNS name."
  type        = string

  validation {
    condition     = can(regex("^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$", var.name))
    error_message = "Use only lower-case letters, digits and hyphens, with no dots. The rest of the DNS name is added for you."
  }
}

variable "team" {
  description = "The team that owns it."
  type        = string
}

variable "original_team" {
  description = "The team that the record was created for, if it has been transferred since. The record's name keeps this team."
  type        = string
  default     = null
}

variable "environment" {
  description = "The environment that it lives in."
  type        = string
}

# Asked on the form.

variable "type" {
  description = "The record type."
  type        = string
  default     = "A"
  nullable    = false

  validation {
    condition     = contains(["A", "AAAA", "CNAME", "TXT"], var.type)
    error_message = "Choose A, AAAA, CNAME or TXT."
  }
}

variable "records" {
  description = "What the name resolves to."
  type        = list(string)
  nullable    = false

  validation {
    condition     = length(var.records) >= 1 && length(var.records) <= 20
    error_message = "Give between 1 and 20 values."
  }

  validation {
    condition     = var.type != "A" || alltrue([for r in var.records : can(regex("^((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\\.){3}(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])$", r))])
    error_message = "An A record accepts only IPv4 addresses, such as 192.0.2.10. To point to a host name, choose CNAME."
  }

  validation {
    condition     = var.type != "AAAA" || alltrue([for r in var.records : can(regex(":", r)) && can(cidrhost("${r}/128", 0))])
    error_message = "An AAAA record accepts only IPv6 addresses, such as 2001:db8::10."
  }

  validation {
    condition     = var.type != "CNAME" || (length(var.records) == 1 && alltrue([for r in var.records : can(regex("^([a-z0-9_]([a-z0-9-]{0,61}[a-z0-9])?\\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?\\.?$", r))]))
    error_message = "A CNAME record needs exactly one full host name, such as ingress.example.com, without https:// or a path."
  }

  validation {
    condition     = var.type != "CNAME" || !contains([for r in var.records : lower(trimsuffix(r, "."))], local.fqdn)
    error_message = "A CNAME record cannot point to itself. Give the host name that ${local.fqdn} should lead to."
  }

  validation {
    condition     = var.type != "TXT" || alltrue([for r in var.records : can(regex("^[ -~]{1,255}$", r)) && !can(regex("[\"\\\\]", r))])
    error_message = "A TXT value can have up to 255 plain ASCII characters, without double quotes or backslashes."
  }
}

variable "ttl" {
  description = "Seconds that resolvers may cache the answer."
  type        = number
  default     = 300
  nullable    = false

  validation {
    condition     = var.ttl >= 30 && var.ttl <= 86400 && floor(var.ttl) == var.ttl
    error_message = "Use a whole number of seconds from 30 to 86400."
  }
}

# Set by the platform team, in environments/<environment>/<kind>.tfvars.

variable "zone" {
  description = "The zone that takes the records, such as ml.example.com."
  type        = string

  validation {
    condition     = can(regex("^([A-Za-z0-9-]+\\.)*[A-Za-z0-9-]+\\.?$", var.zone))
    error_message = "The platform team's zone must be a domain name, such as ml.example.com."
  }
}

variable "nameserver" {
  description = "A server that answers for the zone, for the usage notes. Empty means the team's own resolver does."
  type        = string
  default     = ""
}

variable "nameserver_port" {
  description = "That server's port."
  type        = number
  default     = 53
}
