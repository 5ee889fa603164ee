# The sandbox stands in for the real server. The other files of this module are the production ones.

terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox", version = "1.0.0" }
  }
}

resource "sandbox_secret" "this" {
  name  = "${var.namespace}.${var.name}"
  key   = var.key
  value = var.value
}

locals {
  created = {
    secret_name = var.name
    cluster_url = sandbox_secret.this.endpoint
  }
}
