# The sandbox stands in for the real server. The other files of this module are the production ones.

terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox", version = "1.0.0" }
  }
}

resource "sandbox_bucket" "this" {
  name           = local.bucket
  description    = var.description
  lifecycle_days = var.lifecycle_days
  versioning     = var.versioning
}

locals {
  created = {
    bucket   = sandbox_bucket.this.name
    endpoint = sandbox_bucket.this.endpoint
    auth     = "none"
  }
}
