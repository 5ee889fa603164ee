variable "name" { type = string }

variable "next" {
  type    = string
  default = null
}

variable "service" {
  type    = string
  default = null
}

resource "terraform_data" "this" { input = [var.next, var.service] }

output "label" { value = "hop-${var.name}" }
