variable "name" { type = string }
variable "environment" { type = string }

variable "zone" {
  type    = string
  default = "blue"
}

variable "replicas" {
  type    = number
  default = 1
}

resource "terraform_data" "this" { input = [var.zone, var.replicas] }

output "host" { value = "${var.name}.${var.zone}.${var.environment}.test" }
