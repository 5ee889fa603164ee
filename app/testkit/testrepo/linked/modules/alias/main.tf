variable "points_to" {
  type = string

  validation {
    condition     = !strcontains(var.points_to, ".closed.")
    error_message = "No alias may lead to the closed zone."
  }
}

variable "ttl" {
  type    = number
  default = 60
}

resource "terraform_data" "this" { input = [var.points_to, var.ttl] }

output "target" { value = var.points_to }
