# The sandbox stands in for the real server. The other files of this module are the production ones.

terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox", version = "1.0.0" }
  }
}

resource "sandbox_record" "this" {
  name    = local.fqdn
  type    = var.type
  records = local.records
  ttl     = var.ttl
}

locals {
  created = {
    nameserver      = split(":", sandbox_record.this.endpoint)[0]
    nameserver_port = tonumber(split(":", sandbox_record.this.endpoint)[1])
  }
}
