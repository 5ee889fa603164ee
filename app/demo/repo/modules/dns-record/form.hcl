import {
  to = "sandbox_record.this"
  id = local.fqdn
}
