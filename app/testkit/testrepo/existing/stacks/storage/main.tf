variable "project" { type = string }

variable "stores" {
  type = map(object({
    size    = optional(number, 1)
    tier    = optional(string, "hot")
    expires = optional(bool, false)
    days    = optional(number)
    note    = optional(string)
    readers = optional(list(string), [])
    tags    = optional(map(string), {})
    rules   = optional(list(object({ prefix = string, action = string })), [])
  }))
  default = {}

  validation {
    condition     = alltrue([for store in values(var.stores) : contains(["hot", "cold"], store.tier)])
    error_message = "These have a wrong tier: ${join(", ", keys(var.stores))}."
  }

  validation {
    condition     = alltrue(flatten([for store in var.stores : [for rule in store.rules : contains(["freeze", "drop"], rule.action)]]))
    error_message = "A rule can freeze or drop."
  }

  validation {
    condition     = alltrue([for store in var.stores : sha1(coalesce(store.note, "-")) != sha1("forbidden")])
    error_message = "That note is forbidden."
  }
}

locals {
  grants = merge([for name, store in var.stores : { for reader in store.readers : "${name}/${reader}" => reader }]...)
}

resource "terraform_data" "store" {
  for_each = var.stores
  input    = merge(each.value, { project = var.project })

  provisioner "local-exec" {
    environment = { NAME = each.key }
    command     = "echo \"making $NAME\"; [ ! -e \"$SCRATCH/fail-$NAME\" ]"
  }
}

resource "terraform_data" "grant" {
  for_each = local.grants
  input    = each.value
}

module "label" {
  source   = "../../modules/label"
  for_each = terraform_data.store
  text     = each.key
}

output "stores" {
  value = { for name, store in var.stores : name => { uri = "store://${var.project}/${name}", size = store.size } }
}
