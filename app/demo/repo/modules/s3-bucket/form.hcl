import {
  to = "sandbox_bucket.this"
  id = local.bucket
}

data_loss {
  text   = "Objects that are older than the new limit are deleted, within about a day."
  advice = "Copy the ones that are still needed to another bucket first."
  update "sandbox_bucket" { when = coalesce(after.lifecycle_days, 1e9) < coalesce(before.lifecycle_days, 1e9) }
}

data_loss {
  text   = "An object that is overwritten or deleted can no longer be restored."
  advice = "Take a snapshot first, by copying the bucket to another."
  update "sandbox_bucket" { when = before.versioning && !after.versioning }
}
