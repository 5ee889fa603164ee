reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }

team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }

environment "dev" {}
environment "prod" {}

kind "note" { module = "modules/note" }

kind "store" {
  form = "forms/store.hcl"

  shared "dev" {
    root      = "stacks/storage"
    file      = "dev.tfvars"
    variable  = "stores"
    output    = "stores"
    var_files = ["common.tfvars", "dev.tfvars"]
  }

  shared "prod" {
    root      = "stacks/storage"
    file      = "prod.tfvars.json"
    variable  = "stores"
    output    = "stores"
    var_files = ["common.tfvars", "prod.tfvars.json"]
  }
}
