import {
  to = "sandbox_quota.this"
  id = local.namespace
}
