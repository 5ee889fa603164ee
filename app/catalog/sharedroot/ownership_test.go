package sharedroot_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
)

const owningRoot = `
variable "users" { default = { a = {} } }
variable "queues" { default = { q = {} } }
resource "terraform_data" "unrelated" { for_each = toset(["a"]) }
resource "terraform_data" "both" { for_each = merge(var.stores, var.users) }
resource "terraform_data" "tier" { for_each = toset([for s in var.stores : s.tier]) }
resource "terraform_data" "counted" { count = length(var.stores) }
resource "terraform_data" "numbered" { for_each = { for i, name in keys(var.stores) : i => name } }
resource "terraform_data" "chained" {
  for_each = { for name, store in terraform_data.store : "${terraform.workspace}:${name}" => { id = store.id, sum = sha1(name) } }
}
resource "terraform_data" "hashed" { for_each = { for name in keys(var.stores) : name => 1 if sha1(name) != "" } }
resource "terraform_data" "mixed" { for_each = { for name in keys(merge(var.stores, var.users)) : name => 1 if sha1(name) != "" } }
data "terraform_data" "read" { for_each = var.stores }
module "all" {
  source = "../../modules/all"
  stores = var.stores
  users  = var.users
}
module "region" {
  source   = "../../modules/all"
  for_each = { eu = "hot", us = "cold" }
  stores   = { for name, s in var.stores : name => s if s.tier == each.value }
}
module "fetched" {
  source = "example.test/a/b/c"
  stores = var.stores
  queues = var.queues
}
module "fetched_with_users" {
  source = "example.test/a/b/c"
  stores = var.stores
  users  = var.users
}`

const owningModule = `
variable "stores" {}
variable "users" { default = {} }
resource "x" "store" { for_each = var.stores }
resource "x" "user" { for_each = var.users }
resource "x" "hashed_store" { for_each = { for name in keys(var.stores) : name => 1 if sha1(name) != "" } }
resource "x" "hashed_user" { for_each = { for name in keys(var.users) : name => 1 if sha1(name) != "" } }
resource "x" "one" {}`

func TestAnEntryOwnsTheObjectsThatItAloneMakes(t *testing.T) {
	files := catalogtest.Existing(t, stack+"dev.tfvars", `stores = { a = { readers = ["old"] }, a-b = { readers = ["a"] }, ci = {} }`,
		stack+"more.tf", owningRoot, "modules/all/main.tf", owningModule)
	long := strings.Repeat("a-", 30_000)
	own := catalogtest.FormOf(t, files, "dev/alpha/store/a").Shared.Ownership("a",
		request.Holding(`readers = ["old"]`), request.Content{}, request.Holding(`readers = ["ci", "a-b", "$${x}\"]", "`+long+`"]`))
	for address, want := range map[string]bool{
		`terraform_data.store["a"]`: true, `terraform_data.store["a-b"]`: false, `terraform_data.store["a-gone"]`: false,
		`module.label["a"].terraform_data.label[0]`: true, `module.label["ci"].terraform_data.label`: false, `data.terraform_data.read["a"]`: true,

		`terraform_data.grant["a/old"]`: true, `terraform_data.grant["a/ci"]`: true, `terraform_data.grant["a/a-b"]`: true,
		`terraform_data.grant["a/$${x}\"]"]`: true, `terraform_data.grant["a/` + long + `"]`: true,
		`terraform_data.grant["a-b/a"]`: false, `terraform_data.grant["a-gone/admin"]`: false, `terraform_data.grant["a/never"]`: false,

		`terraform_data.unrelated["a"]`: false, `terraform_data.both["a"]`: false, `terraform_data.tier["hot"]`: false,
		`terraform_data.counted[0]`: false, `terraform_data.numbered["0"]`: false, `terraform_data.numbered["2"]`: false,
		`terraform_data.chained["default:a"]`: true, `terraform_data.chained["default:ci"]`: false,
		`terraform_data.hashed["a"]`: true, `terraform_data.hashed["a/x"]`: false, `terraform_data.mixed["a"]`: false,

		`module.all.x.store["a"]`: true, `module.all.x.user["a"]`: false, `module.all.x.one`: false,
		`module.all.x.hashed_store["a"]`: true, `module.all.x.hashed_user["a"]`: false,
		`module.region["eu"].x.store["a"]`: true, `module.region["us"].x.store["a"]`: false, `module.region["eu"].x.one`: false,
		`module.fetched.x.y["a"]`: true, `module.fetched.x.y["a/ci"]`: false, `module.fetched.x.y`: false, `module.fetched_with_users.x.y["a"]`: false,
		``: false, `a`: false, `data.a`: false, `module.all["a"]["a"]`: false,
	} {
		if own.Owns(address) != want {
			t.Errorf("%.80s is its own: %t, want %t", address, !want, want)
		}
	}
}
