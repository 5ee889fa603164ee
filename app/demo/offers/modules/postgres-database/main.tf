# The sandbox stands in for the real server. The other files of this module are the production ones.

terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox", version = "1.0.0" }
  }
}

resource "sandbox_password" "this" {
  name    = local.database
  version = "${var.team} ${var.rotation}"
}

resource "sandbox_database" "this" {
  name        = local.database
  password    = sandbox_password.this.result
  connections = var.connections
}

locals {
  created = {
    database = sandbox_database.this.name
    username = sandbox_database.this.name
    password = sandbox_password.this.result
    host     = split(":", sandbox_database.this.endpoint)[0]
    port     = tonumber(split(":", sandbox_database.this.endpoint)[1])
    sslmode  = "disable"
  }
}
