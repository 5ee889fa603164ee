variable "name" { type = string }
variable "team" { type = string }

variable "text" {
  type    = string
  default = "hello"
}

variable "gpus" {
  type    = number
  default = 0

  validation {
    condition     = var.gpus <= 64
    error_message = "Ask for 64 GPUs at most."
  }
}

# What should go wrong: "plan", "apply", or "empty" for a plan that creates nothing.
variable "fault" {
  type    = string
  default = ""
}

variable "region" {
  type    = string
  default = "south"
}

variable "token" {
  type      = string
  default   = "default-token-7f3a"
  sensitive = true
}

locals {
  wanted = var.fault == "empty" ? 0 : 1
}

module "part" {
  source = "../note-part"
  count  = local.wanted
  input  = { text = var.text, gpus = var.gpus, region = var.region }
}

# terraform_data copies input to output and drops the sensitive mark on the way.
resource "terraform_data" "secret" {
  count = local.wanted
  input = var.token

  lifecycle {
    precondition {
      condition     = var.fault != "plan"
      error_message = "This plan was asked to fail."
    }
  }
}

# The side effect. With SCRATCH set, it counts itself there, and waits while a file says so.
resource "terraform_data" "effect" {
  count = local.wanted

  provisioner "local-exec" {
    environment = { FAULT = var.fault, NAME = var.name }
    command     = <<-EOT
      if [ -n "$SCRATCH" ]; then
        echo "$NAME" >> "$SCRATCH/effects"
        echo "the effect has begun"
        while [ -e "$SCRATCH/hold-apply" ]; do sleep 0.05; done
        [ ! -e "$SCRATCH/fail-apply" ] || FAULT=apply
      fi
      echo "token: $TF_VAR_token, key: $CLOUD_KEY, server: $SERVER_ONLY, phase: $PHASE."
      [ "$FAULT" != apply ]
    EOT
  }

  depends_on = [module.part, terraform_data.secret]
}

output "text" { value = var.text }
output "gpus" { value = var.gpus }
output "internal" { value = "not for teams" }
output "unmarked" { value = try(nonsensitive(terraform_data.secret[0].output), terraform_data.secret[0].output, "") }

output "token" {
  value     = var.token
  sensitive = true
}
