import {
  to = "sandbox_bucket.this"
  id = local.bucket
}
