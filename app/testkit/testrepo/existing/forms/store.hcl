title       = "Data store"
description = "An entry of the storage stack."
icon        = "storage"

preset "Scratch" {
  description = "10 GiB, gone after a week"
  values      = { size = 10, expires = true, days = 7 }
}

preset "Archive" {
  description = "Cold, kept for good"
  values      = { size = 100, tier = "cold", expires = false, rules = [{ prefix = "raw/", action = "freeze" }] }
}

field "size" {
  unit = "Gi"

  limit "dev" { max = 100 }
}

field "tier" { fixed = true }
field "expires" { label = "Delete old objects" }

field "days" {
  label = "Delete after"
  unit  = "days"
  when  = var.expires
}

field "rules.prefix" { placeholder = "raw/" }
