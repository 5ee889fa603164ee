variable "text" { type = string }

resource "terraform_data" "label" {
  input = var.text
}
